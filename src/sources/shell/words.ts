import type { Word, WordPart } from 'unbash';
import { sum } from '../../util/collections.ts';
import { canonicalPath } from '../../util/paths.ts';

/** A hole stands in expanded text for what only the running shell knew, such as a command's output. */
export const HOLE = '\0';
/** This mark stands for a wildcard that the shell matched against file names. */
export const WILDCARD = '\x01';

const MAX_ALTERNATIVES = 200;
export const MAX_VALUE_CHARS = 1_000_000;

export type ShellVariables = Map<string, string>;

export function isLiteral(text: string): boolean {
  return !text.includes(HOLE) && !text.includes(WILDCARD);
}

/** Returns the parts of `text` that are spelled out and not blank. */
export function listLiteralPieces(text: string): string[] {
  return text
    .replaceAll(WILDCARD, HOLE)
    .split(HOLE)
    .filter((piece) => piece.trim());
}

/**
 * Returns the arguments that a word becomes. There are several for braces, or for an unquoted variable that holds a
 * list.
 */
export function expandWord(word: Word, variables: ShellVariables): string[] {
  const home = (text: string): string =>
    /^~(\/|$)/.test(word.text) ? (variables.get('HOME') ?? HOLE) + text.slice(1) : text;
  const { parts } = word;
  if (!parts) return [home(word.value)];
  const [first] = parts;
  if (parts.length === 1 && first?.type === 'SimpleExpansion') {
    return expandPart(first, variables).split(/\s+/).filter(Boolean);
  }
  let results = [''];
  for (const part of parts) {
    const choices = part.type === 'BraceExpansion' ? braceChoices(part.text) : [expandPart(part, variables)];
    if (results.length * choices.length > MAX_ALTERNATIVES) return [HOLE];
    results = results.flatMap((start) => choices.map((choice) => start + choice));
    if (results.some(({ length }) => length > MAX_VALUE_CHARS)) return [HOLE];
  }
  return results.map(home);
}

/** Expands a word where the shell does not split, as in an assignment or a redirect. */
export function expandWhole(word: Word, variables: ShellVariables): string {
  const [first, ...more] = word.parts ?? [];
  if (first?.type === 'SimpleExpansion' && !more.length) return expandPart(first, variables);
  const results = expandWord(word, variables);
  return results.length === 1 ? (results[0] ?? '') : HOLE;
}

export function expandParts(parts: readonly WordPart[], variables: ShellVariables): string {
  const texts = parts.map((part) => expandPart(part, variables));
  return sum(texts, ({ length }) => length) > MAX_VALUE_CHARS ? HOLE : texts.join('');
}

function expandPart(part: WordPart, variables: ShellVariables): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, variables);
    case 'SimpleExpansion':
      return variables.get(part.text.slice(1)) ?? HOLE;
    case 'ParameterExpansion':
      return part.operation || part.prefix || part.index ? HOLE : (variables.get(part.parameter) ?? HOLE);
    case 'Glob':
    case 'ExtendedGlob':
      return WILDCARD;
    default:
      return HOLE;
  }
}

function braceChoices(text: string): string[] {
  return /^\{[\w./,@+-]*,[\w./,@+-]*\}$/.test(text) ? text.slice(1, -1).split(',') : [HOLE];
}

/** Returns the path that an argument names. Any unknown part, the folder included, stays a hole. */
export function resolvePath(argument: string, cwd: string): string {
  return canonicalPath(argument, argument.startsWith(HOLE) ? null : cwd);
}

/** Returns the home folder that a working folder lies in. A log may be from another machine, so only its paths tell. */
export function guessHome(cwd: string): string | undefined {
  return /^(?:(?:[a-z]:)?\/(?:home|Users)\/[^/]+|\/root)(?=\/|$)/.exec(cwd)?.[0];
}

/** Whether `file` can be what `pattern` names, or lie below it. */
export function mayCover(pattern: string, file: string): boolean {
  const [start = '', ...rest] = pattern.replaceAll(WILDCARD, HOLE).split(HOLE);
  const whole = `${file}/`;
  if (!rest.length) return whole.startsWith(`${start}/`);
  let at = whole.startsWith(start) ? start.length : -1;
  for (const [index, piece] of rest.entries()) {
    const wanted = index === rest.length - 1 ? `${piece}/` : piece;
    const found = at < 0 ? -1 : whole.indexOf(wanted, at);
    at = found < 0 ? -1 : found + wanted.length;
  }
  return at >= 0;
}

/** Works like `mayCover` for a stored pattern, in which `*` is any text. */
export function fitsPattern(pattern: string, file: string): boolean {
  return mayCover(pattern.replaceAll('*', HOLE), file);
}

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\', '"': '"', "'": "'", '\n': '' };

/** Resolves the backslash escapes that printf, Python and JavaScript share. */
export function resolveEscapes(text: string): string {
  return text.replace(/\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))/gs, (whole, wide, narrow, letter) =>
    letter === undefined ? String.fromCharCode(Number.parseInt(wide ?? narrow, 16)) : (ESCAPES[letter] ?? whole),
  );
}

/** Returns the arguments that are not options. `valued` matches the options that take the next argument. */
export function listOperands(args: string[], valued?: RegExp): string[] {
  const found: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const argument = args[index] ?? '';
    if (argument === '--') return [...found, ...args.slice(index + 1)];
    if (valued?.test(argument)) index++;
    else if (argument && !argument.startsWith('-')) found.push(argument);
  }
  return found;
}
