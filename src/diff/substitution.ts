// These functions decide whether a changed line shows the text that a command spells out. A mark is one such text, for
// example the replacement in `sed 's/old/new/'`. All texts are compared as they are given.

/** A line counts as made of marks when they hold both this share of its letters and digits, and this many of them. */
const MIN_SPELLED_SHARE = 0.7;
const MIN_SPELLED_LETTERS = 8;

export function withoutSpace(text: string): string {
  return text.replace(/\s+/g, '');
}

/** Returns the parts of a line that lie around the marks in it, in order. A line with no mark is one part. */
export function splitAtMarks(line: string, marks: readonly string[]): string[] {
  const present = marks.filter((mark) => mark && line.includes(mark)).sort((a, b) => b.length - a.length);
  return present.reduce((parts, mark) => parts.flatMap((part) => part.split(mark)), [line]);
}

/** Whether `old` becomes a line with these `parts` when marks are put in place of some of its text. */
export function fitsAround(parts: readonly string[], old: string): boolean {
  const [first = '', ...rest] = parts;
  const last = rest.pop();
  if (last === undefined || !old.startsWith(first) || !old.endsWith(last)) return false;
  let end = first.length;
  for (const part of rest) {
    const start = old.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return end <= old.length - last.length;
}

/** Whether little but punctuation is left of a line once the marks are taken out, as when a template was filled in. */
export function isMostlyMarks(line: string, parts: readonly string[]): boolean {
  const lettersIn = (text: string): number => text.replace(/[^\w\x80-\uffff]/g, '').length;
  const spelled = lettersIn(line) - lettersIn(parts.join(''));
  return spelled >= MIN_SPELLED_LETTERS && spelled >= MIN_SPELLED_SHARE * lettersIn(line);
}

/** Whether `line` is `old` with some of its characters taken out. */
export function isShortened(line: string, old: string): boolean {
  let end = 0;
  for (const character of line) {
    end = old.indexOf(character, end) + 1;
    if (end === 0) return false;
  }
  return line !== '' && line.length < old.length;
}
