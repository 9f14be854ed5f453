// Text that a command looks for was in the file before, and may be a person's.
import { HOLE } from './words.ts';

const SPACE_PATTERN =
  /^(?:\[:(?:space|blank):\]|\\[nrstfhR+?(){}|]|\\x0[9adAD]|(?<=\{)[\d,]+|\(\?<?[!=:]|(?<!\[)\^|[\s$*+?|(){}[\]])*$/;

/** Whether a regular expression can match nothing but white space. */
export function isSpacePattern(pattern: string): boolean {
  return (
    pattern.length < 100 &&
    /\s|\\[nrstfhRx]|\[:|^[$^]*$/.test(pattern) &&
    !/\(\)/.test(pattern) &&
    SPACE_PATTERN.test(pattern)
  );
}

/** Returns the text that a regular expression matches, if it is plain text with escapes. */
export function unescapePattern(pattern: string): string {
  return pattern
    .replace(/^\^|(?<!\\)\$$|\\[QE]/g, '')
    .replace(/\\(.)/gs, (_, letter) => (letter === 'n' ? '\n' : letter === 't' ? '\t' : letter));
}

/** Returns `text` with a hole for each of its lines that is also a line of the `sought` texts. */
export function withoutLinesOf(sought: readonly string[], text: string): string {
  const old = new Set(sought.flatMap((one) => one.split(/[\n\0]/)).map((line) => line.trim()));
  const lines = text.split('\n');
  const isOld = (line: string | undefined): boolean => line !== undefined && old.has(line.replaceAll(HOLE, '').trim());
  const kept = lines.map((line) => (/\w/.test(line) && isOld(line) ? HOLE : line));
  // The closing brackets of an old block are old too.
  for (const [index, line] of lines.entries())
    if (kept[index - 1] === HOLE && line.trim() && isOld(line)) kept[index] = HOLE;
  return kept.join('\n').replace(/\0\n(?=\0)/g, '');
}
