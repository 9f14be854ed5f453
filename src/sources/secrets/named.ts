import { REDACTED } from '../../model/edit.ts';
import { hasStrayDigits, isExpression, isIdentifier, isReference, looksRandom, splitWords } from './shapes.ts';

/**
 * What a name suggests of its value. People choose a `password`; a `secret` can be any text; a `key` is often no secret
 * at all.
 */
type NameKind = 'password' | 'secret' | 'key';

/**
 * How a value is joined to its name. A `setting` (`NAME=value`, `--name value`, `?name=value`) has no syntax for code.
 * In an `assignment`, an unquoted value may be a variable or a type. An `argument` may be just the next in a list.
 */
type Syntax = 'setting' | 'assignment' | 'argument' | 'sentence' | 'adjacent';

const STEMS = 'pass|pwd|secret|token|credential|key|auth|salt|sig(?:nature)?(?==)';
const CLOSERS = /\\?["'`]?[\])]?/.source;
const TYPE = /(?:\??: ?| )[&*\w.<>[\]|?' ]{1,40}? (?==)/.source;
const LINKS = [
  `(?<assignment>${CLOSERS}(?:\\[\\d*\\])?(?:${TYPE}|[ \\t]{0,40})(?::=|:-|=>|=(?!=)|:(?!:)|\\|\\|=?|\\?\\?=?| or(?= ["']))[ \\t]{0,40}|["']?\\s{1,40}value[:=] ?|>(?=[^<\\s]{1,200}</))`,
  /(?<argument>["'], ?|\()(?=["'])/.source,
  /(?<sentence> (?:(?:for|of|to|on) (?:[\w.-]{1,40} ){1,3})?(?:is|was|to):? )| /.source,
].join('|');
const VALUE = /\\?(?:"[^"\n]{1,500}"|'[^'\n]{1,500}'|`[^`\n]{1,500}`)|[^\s"'`]{1,2000}/.source;
const NAMED = new RegExp(`(?<name>(?:${STEMS})[\\w-]{0,40})(?![\\w-])(?:${LINKS})(?<written>${VALUE})`, 'gi');

const PASSWORD =
  /(?:^| )(?:[a-z]{0,8}pass(?:word|wd|phrase)|pwd)(?= |$)|(?<!^(?:first|second|next|last|single|multi|per|render|should|must|all|did|by)) pass(?= |$)/;
const SECRET =
  /(?:^| )(?:[a-z]*secret|(?:api|access|account|private|signing|encryption|master|license|auth) ?key)(?= |$)|[a-z] ?token(?= |$)/;
const KEY = /(?:^| )(?:token|credentials?|key|auth|pass|salt|sig|signature)(?= |$)/;
const HARMLESS_KEY = /(?:public|pub|publishable|cache|primary|foreign|sort|partition|idempotency|storage|object) key/;
/** After a word such as `password`, these words name something about the secret, and not the secret itself. */
const ATTRIBUTE =
  / (?:file|path|dir|url|uri|endpoint|name|type|kind|field|header|label|prefix|pattern|regex|format|policy|length|len|size|count|limit|usage|ttl|expiry|env|var|ref|arn|error|message|prompt|hint|algorithm|method|mode|provider)s?(?= |$)/;
/** After a word such as `password`, these words only say which secret is meant. */
const VARIANT = /^(?: (?:\d+|key|base|value|prod|production|dev|staging|test|live|local|old|new|admin))*$/;

const TYPE_OR_CONSTANT =
  /^(?:str|string|text|bytes|bool|boolean|number|none|null|nil|undefined|true|false|required|optional|unknown|await|async|function)\??$/i;
const PLACEHOLDER =
  /(?:^|[_ -])(?:your|test|fake|dummy|mock|example|placeholder|redacted)(?:[_ -]|$)|^(?:x+|\.+|\*+)$|\.\.\.$/i;
const MIN_CHARS: Record<NameKind, number> = { password: 4, secret: 6, key: 8 };
/** A value needs this length to count as a secret when its random look is the only clear sign. */
const MIN_RANDOM_CHARS = 16;
/** Only the start of a long value is examined, since that is enough to show its shape. */
const MAX_EXAMINED_CHARS = 64;

interface Candidate {
  name: string;
  kind: NameKind;
  syntax: Syntax;
  value: string;
  isQuoted: boolean;
  endsLine: boolean;
  /** What stands between the name and the value of an assignment. */
  operator: string;
}

/** Redacts values that their name gives away: `API_KEY=…`, `"password": "…"`, `--token …`, "the password is …". */
export function redactNamed(text: string): string {
  let kept = '';
  let from = 0;
  NAMED.lastIndex = 0;
  for (let match = NAMED.exec(text); match; match = NAMED.exec(text)) {
    const found = locateSecret(text, match);
    if (found) {
      kept += text.slice(from, found.start) + REDACTED;
      from = found.end;
    }
    // What was taken for a value may hold the next name.
    NAMED.lastIndex = found?.end ?? match.index + (match.groups?.name?.length ?? 1);
  }
  return kept + text.slice(from);
}

function locateSecret(text: string, match: RegExpExecArray): { start: number; end: number } | null {
  const { name: tail = '', written = '', assignment, argument, sentence } = match.groups ?? {};
  if (written.length < MIN_CHARS.password) return null;
  let nameStart = match.index;
  while (nameStart > match.index - 60 && /[\w-]/.test(text.charAt(nameStart - 1))) nameStart--;
  const name = text.slice(nameStart, match.index) + tail;
  const before = text.slice(Math.max(0, nameStart - 12), nameStart);
  // In prose, a space joins "API key".
  const kind = classifyName(/^key$/i.test(name) && /[a-z] $/i.test(before) ? before + name : name);
  if (kind === null) return null;

  const quote = /^\\?["'`]/.exec(written)?.[0] ?? '';
  const isInList = assignment === '=' && /[?&;]$/.test(before);
  const value = quote ? written.slice(quote.length, -quote.length) : trimValue(written, isInList ? before : '');
  const isSetting =
    (name.startsWith('--') && !sentence) ||
    isInList ||
    assignment === ':-' ||
    assignment === '>' ||
    (assignment === '=' && name === name.toUpperCase());
  const syntax = isSetting
    ? 'setting'
    : assignment
      ? 'assignment'
      : argument
        ? 'argument'
        : sentence
          ? 'sentence'
          : 'adjacent';
  const start = match.index + match[0].length - written.length + quote.length;
  const end = start + value.length;
  const endsLine = /^(?:\r?\n|$)/.test(text.slice(end, end + 2));
  const candidate = { name, kind, endsLine, operator: assignment ?? '', isQuoted: quote !== '' };
  return isSecret({ ...candidate, syntax, value: value.slice(0, MAX_EXAMINED_CHARS) }) ? { start, end } : null;
}

function classifyName(name: string): NameKind | null {
  const words = splitWords(name).join(' ');
  if (HARMLESS_KEY.test(words)) return null;
  for (const [kind, pattern] of [
    ['password', PASSWORD],
    ['secret', SECRET],
    ['key', KEY],
  ] as const) {
    const found = pattern.exec(words);
    if (!found) continue;
    const rest = words.slice(found.index + found[0].length);
    if (ATTRIBUTE.test(rest)) return null;
    return VARIANT.test(rest) || name === name.toUpperCase() ? kind : 'key';
  }
  return null;
}

/**
 * Returns an unquoted value without the punctuation after it. `before` ends with the separator of the query or
 * connection string that the value is in.
 */
function trimValue(written: string, before: string): string {
  const [word = ''] = written.split(before.endsWith(';') ? ';' : before ? /[&#]/ : /<\/|\\n/);
  let end = word.length;
  while (end > 0 && ',;:.)}]\\'.includes(word.charAt(end - 1))) end--;
  return word.slice(0, end);
}

/**
 * Decides whether a named value is a secret. It has to be sparing, because code is full of `token = readToken()` and
 * `password: string`, and a redacted line loses its certain verdict.
 */
function isSecret(candidate: Candidate): boolean {
  const { name, kind, syntax, value, isQuoted } = candidate;
  if (value.length < MIN_CHARS[kind] || isReference(value) || TYPE_OR_CONSTANT.test(value)) return false;
  if (!isQuoted && isExpression(value)) return false;
  if (looksRandom(value)) {
    const isClear =
      kind === 'password' || (syntax !== 'adjacent' && (kind === 'secret' || usuallyNamesCredential(candidate)));
    return isClear || value.length >= MIN_RANDOM_CHARS;
  }
  const hasDigits = hasStrayDigits(value) && /[A-Za-z]/.test(value) && !value.includes(' ');
  if (!hasDigits && (PLACEHOLDER.test(value) || splitWords(name).includes(value.toLowerCase()))) return false;
  if (syntax === 'setting')
    return kind !== 'key' || usuallyNamesCredential(candidate) || (hasDigits && /_KEY$/.test(name));
  if (kind === 'password') return isPassword(candidate, hasDigits);
  if (syntax !== 'assignment') return false;
  if (kind === 'key' && !usuallyNamesCredential(candidate)) return false;
  return isQuoted ? hasDigits || (kind === 'secret' && !value.includes(' ')) : hasDigits && !isIdentifier(value);
}

/**
 * Whether a name of the kind `key` usually means a credential. A bare `token` may be a parser's, but a bare `key` far
 * more often belongs to a map.
 */
function usuallyNamesCredential({ name }: Candidate): boolean {
  return /^(?:--)?(?:token|pass)$|credentials?$/i.test(name);
}

/** Decides whether a value that is made of words, and so does not look random, is a password. */
function isPassword({ syntax, value, isQuoted, endsLine, operator }: Candidate, hasDigits: boolean): boolean {
  if (!isQuoted && isIdentifier(value)) return false;
  if (hasDigits || /\w[!@#^$%&*]+(?:\w|$)/.test(value))
    return !value.includes(' ') && (syntax !== 'adjacent' || hasDigits);
  // Such a value is a label or a message about the password, or a technical term.
  if (/pass|pwd/i.test(value) || value.split(' ').length > 4 || (/\d/.test(value) && !hasStrayDigits(value)))
    return false;
  if (syntax === 'argument' || syntax === 'adjacent') return false;
  if (isQuoted) return true;
  // An unquoted word counts as a password in YAML and properties files, but not in code such as `password = entered`.
  if (syntax === 'assignment') return operator === '=' || (endsLine && !operator.includes('='));
  return /\d|-.*-/.test(value) || (endsLine && !/(?:ed|ing|id|ect|ong|ty|al|ble|ak|ort|crypt)$/.test(value));
}
