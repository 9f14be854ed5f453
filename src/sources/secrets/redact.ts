import { REDACTED } from '../../model/edit.ts';

// Every pattern starts at a fixed word and has bounded repeats before its last part, so that time stays linear.

/** Secrets that their shape gives away. */
const TOKENS = new RegExp(
  `\\b(?:${[
    /sk-(?:ant-[\w-]{8,}|(?=[\w-]{0,100}[\dA-Z])[\w-]{20,})/,
    /[sr]k_(?:live|test)_\w{10,}/,
    /(?:gh[pousr]|github_pat|whsec|shp(?:at|ca|pa|ss)|do[opr]_v1|lin_api|dckr_pat|figd|gsk|glsa|sntry[su])_[\w-]{16,}/,
    /(?:npm|hf|ntn|vc[pikar]|ops|glc|sbp)_[A-Za-z\d]{30,}[\w=-]*/,
    /(?:gl(?:pat|dt|rt|ptt)|xox[abeprs]|xapp|pypi-AgE\w|AGE-SECRET-KEY)-?[\w-]{16,}/,
    /(?:xai-|dapi|hv[sbr]\.)[A-Za-z\d]{24}[\w-]*/,
    /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
    /(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}/,
    /SG\.[\w-]{16,64}\.[\w-]{16,}/,
    /eyJ[\w-]{8,2000}\.[\w-]{8,}(?:\.[\w-]*)?/,
    /hooks\.slack\.com\/services\/[\w/]{20,}/,
    /discord(?:app)?\.com\/api\/webhooks\/[\w/-]{20,}/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);
const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----)((?:(?!-----)[\s\S]){0,20000})/g;

const KEY =
  'pass(?:word|wd|phrase)|[_-]pass|[_-]pwd|secret|token|credentials?|(?:api|access|account|private|secret|signing|encryption|master|license|auth)[_ -]?key';
const VALUE = /"[^"\n]{1,500}"|'[^'\n]{1,500}'|`[^`\n]{1,500}`|[^\s"'`]{1,2000}/.source;

/** `API_KEY=…`, `"password": "…"`, `--token …`, "the password is …". */
const NAMED = new RegExp(
  `(${KEY})((?:[_-]?(?:key|base|value|id|prod|dev|\\d))?\\\\?["'\\]]{0,2}[ \\t]{0,40}(?::=|=>|[:=])[ \\t]{0,40}\\\\?| (?:(?:for|of|to) (?:[\\w.-]{1,40} ){1,3})?(?:is|was|to):? | )(${VALUE})`,
  'gi',
);

/** Secrets that their place gives away. The first group stays and the rest goes. */
const PLACED = [
  /(:\/\/[^\s/:@"']{0,200}:)(?![$<{%*])[^\s/"']{1,200}(?=@[\w[])/g,
  /(\b[Bb]earer |\b[Aa]uthorization["']?: ?["']?(?:[Bb]asic|[Tt]oken) )(?=[\w.~+/-]{0,200}(?:\d|[a-z][A-Z]))[\w.~+/-]{8,}=*/g,
  /(\bcurl\b[^\n]{0,500}? (?:-u ?|--user[ =])["']?[^\s:"']{0,100}:)(?!\$)[^\s"']+/g,
  /(\b(?:mysql\w{0,5}|mariadb)\b[^\n]{0,300}? -p["']?|\b(?:sshpass|docker login)\b[^\n]{0,300}?-p ?["']?|\bredis-cli\b[^\n]{0,300}? -a ["']?)(?!\$)(?<!-p(?=assword))[^\s"']+/g,
];

/** One pass that spares most texts those four. */
const PLACE_HINT = /:\/\/|earer |uthorization|curl|mysql|mariadb|sshpass|docker login|redis-cli/;

const NOT_A_VALUE = /^(?:[$<{%[(*&=>-]|https?:|\.{0,2}\/|~\/)|^[A-Z][A-Z_]*_[A-Z\d_]+$|\$\{/;
const EXPRESSION = /^[A-Za-z_][\w]*(?:[(<[]|\??\.[A-Za-z_]|::|->)/;
const TYPE_OR_CONSTANT = /^(?:str|string|text|bytes|bool|boolean|number|none|null|nil|undefined|true|false|required)$/i;

/** The text with each secret replaced by `REDACTED`. It has as many lines as before. */
export function redact(text: string): string {
  let kept = text.includes('PRIVATE KEY') ? text.replace(PRIVATE_KEY, redactKey) : text;
  kept = kept.replace(TOKENS, REDACTED);
  for (const pattern of PLACE_HINT.test(kept) ? PLACED : []) kept = kept.replace(pattern, `$1${REDACTED}`);
  return redactNamed(kept);
}

function redactKey(_: string, header: string, body: string): string {
  return header + body.replace(/(\\n)|[A-Za-z\d+/]{16,}=*|[A-Za-z\d+/]+=+/g, (_run, newline) => newline ?? REDACTED);
}

function redactNamed(text: string): string {
  let kept = '';
  let from = 0;
  NAMED.lastIndex = 0;
  for (let match = NAMED.exec(text); match; match = NAMED.exec(text)) {
    const [, key = '', link = '', written = ''] = match;
    const isQuoted = /^["'`]/.test(written);
    const value = isQuoted ? written.slice(1, link.endsWith('\\') ? -2 : -1) : withoutPunctuation(written);
    const start = match.index + key.length + link.length + Number(isQuoted);
    const isFlag = /--[\w-]*$/.test(text.slice(Math.max(0, match.index - 30), match.index + key.length));
    const endsLine = value === written && /^(?:\r?\n|$)/.test(text.slice(NAMED.lastIndex, NAMED.lastIndex + 2));
    if (isSecret({ key, link, value, isQuoted, isFlag, endsLine })) {
      kept += text.slice(from, start) + REDACTED;
      from = start + value.length;
    } else {
      // What was taken for a value may hold the next key.
      NAMED.lastIndex = match.index + key.length;
    }
  }
  return kept + text.slice(from);
}

function withoutPunctuation(word: string): string {
  let end = word.length;
  while (end > 0 && ',;:.)}]\\'.includes(word.charAt(end - 1))) end--;
  return word.slice(0, end);
}

interface Candidate {
  key: string;
  /** What stands between the key and the value. */
  link: string;
  value: string;
  isQuoted: boolean;
  isFlag: boolean;
  endsLine: boolean;
}

/** Code is full of `token = readToken()` and `password: string`, and redacting those would blunt attribution. */
function isSecret({ key, link, value, isQuoted, isFlag, endsLine }: Candidate): boolean {
  const isPassword = /pass|pwd/i.test(key);
  if (value.length < (isPassword ? 4 : 6) || NOT_A_VALUE.test(value) || TYPE_OR_CONSTANT.test(value)) return false;
  if (!isQuoted && EXPRESSION.test(value)) return false;
  const looksRandom = /\d/.test(value) && /[A-Za-z]/.test(value) && !value.includes(' ');
  const isAssigned = /[:=]/.test(link);
  if (isFlag || (link.endsWith('=') && !link.includes(' ') && key === key.toUpperCase())) return true;
  if (link === ' ') return looksRandom && value.length >= (isPassword ? 6 : 16);
  if (looksRandom) return true;
  if (isQuoted) return isPassword || (isAssigned && !value.includes(' '));
  if (!isPassword) return false;
  // A bare word, as in YAML or in "the password is swordfish", unless it is a variable or reads as a description.
  if (/pass|pwd/i.test(value)) return false;
  if (isAssigned) return (endsLine && link.includes(':')) || link === '=' || /[!@#^]/.test(value);
  return /[\d!@#^]|-.*-/.test(value) || (endsLine && !/(?:ed|ing|id|ect|ong|ty|al|ble|ak|ort)$/.test(value));
}
