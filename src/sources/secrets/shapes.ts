/** Types, algorithms and encodings whose names mix letters and digits. */
const TECHNICAL_TERM =
  /(?<![a-z\d])(?:u?int|float|[uif](?=8|16|32|64)|utf|base|sha|md|aes|rsa|[ehpr]s(?=256|384|512)|ed|x(?=509|25519)|secp|argon|pbkdf|blake|chacha|oauth|ipv|pkcs|v)-?\d+(?:id|url|[bdis]|[kr]1)?(?![a-z\d])/g;
/** A piece is one word of an identifier, or a run of digits. */
export const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
/** Words average more letters than this. Random text changes case, or turns to digits, sooner. */
const MIN_WORD_CHARS = 3;
const MAX_WORD_CHARS = 20;

/** Splits an identifier into lower-case words: `dbPassword_2` gives db, password and 2. */
export function splitWords(identifier: string): string[] {
  return (identifier.match(PIECE) ?? []).map((word) => word.toLowerCase());
}

/** Whether the value has digits that no technical term accounts for: `hunter2`, but not `Uint8Array` or `argon2id`. */
export function hasStrayDigits(value: string): boolean {
  return /\d/.test(withoutTerms(value));
}

/** Whether the value looks generated rather than made of words. */
export function looksRandom(value: string): boolean {
  if (/\s/.test(value) || !/[A-Za-z]/.test(value)) return false;
  if (/[A-Za-z\d]{16}/.test(value) && /\d[A-Za-z]+\d+[A-Za-z]+\d/.test(value)) return true;
  const pieces = withoutTerms(value).match(PIECE) ?? [];
  return (
    pieces.some((piece) => piece.length > MAX_WORD_CHARS) ||
    (pieces.length >= 4 && pieces.join('').length < pieces.length * MIN_WORD_CHARS) ||
    /\d[A-Za-z]+\d/.test(withoutTerms(value))
  );
}

/** Whether the value stands for one that is elsewhere: a variable, a template's slot, a path or an address. */
export function isReference(value: string): boolean {
  if (/^[$<{[(]\w+$/.test(value)) return !looksRandom(value);
  if (/^(?:\.{0,2}|~)\//.test(value)) return !value.split('/').some((part) => part.length >= 16 && looksRandom(part));
  return (
    /^(?:\$[({\d]$|\$[({]|\$[A-Za-z_]+[/.:[-]|[<{[(]|[%*&=>-]+(?:[a-z(]|$)|%[A-Z_]+%|[a-z]+:\/\/)|\$\{|\[redacted\]/.test(
      value,
    ) ||
    (/^[A-Z][A-Z_]*_[A-Z\d_]+$/.test(value) && !looksRandom(value))
  );
}

/** Whether an unquoted value reads as code: a call, an index, a type with parameters or a path of members. */
export function isExpression(value: string): boolean {
  const [, start, next] = /^[!&*@]?([A-Za-z_][\w.?]*)(\(|\[|<|::|->|\{|[,+-]|!?$)/.exec(value) ?? [];
  if (start === undefined || start.split('.').some(looksRandom) || /\d{3}/.test(withoutTerms(start))) return false;
  return /[([<>:{]/.test(next ?? '') || /\.[A-Za-z_]/.test(start);
}

/** Whether the value is several words joined as in a variable's or a type's name. */
export function isIdentifier(value: string): boolean {
  return (
    /^[&*]?[A-Za-z_]\w*\??$/.test(value) &&
    splitWords(value).filter((word) => /[a-z]/.test(word)).length > 1 &&
    !/\d\d/.test(withoutTerms(value)) &&
    !looksRandom(value)
  );
}

/** Returns the value with the word "term" in place of each technical term. */
export function withoutTerms(value: string): string {
  // Every term has a digit, and most values have none.
  if (!/\d/.test(value)) return value;
  const spaced = value.replace(/([a-z\d])([A-Z])/g, '$1 $2');
  const lower = spaced.toLowerCase();
  const rest = lower.replace(TECHNICAL_TERM, 'term');
  return rest === lower ? value : rest;
}
