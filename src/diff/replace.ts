import type { Replacement } from '../model/edit.ts';

export interface Replaced {
  before: string;
  after: string;
  /** The offsets in `before` of the text that was found. Null when that text stands in several places. */
  span: [start: number, end: number] | null;
}

/** Replacing a short text everywhere by a long one could use up the memory. */
const MAX_INSERTED_CHARS = 2 ** 26;

/**
 * Replaces the first occurrence of a text, or `all` of them. The text may start and end inside a line. Returns null
 * when the text is not found, or the result would be too large.
 */
export function replaceText(before: string, { oldText, newText, all }: Replacement): Replaced | null {
  const pieces = oldText === '' ? [] : before.split(oldText);
  if (pieces.length < 2 || pieces.length * newText.length > MAX_INSERTED_CHARS) return null;
  const start = (pieces[0] as string).length;
  const end = start + oldText.length;
  const after = all ? pieces.join(newText) : before.slice(0, start) + newText + before.slice(end);
  return { before, after, span: pieces.length === 2 ? [start, end] : null };
}

/** Like `replaceText`, as Claude Code's Edit does it: deleting a text also takes the newline that follows. */
export function replaceAsEdit(before: string, replacement: Replacement): Replaced | null {
  const { oldText, newText } = replacement;
  const takesNewline = newText === '' && /[^\n]/.test(oldText.slice(-1)) && before.includes(`${oldText}\n`);
  return replaceText(before, takesNewline ? { ...replacement, oldText: `${oldText}\n` } : replacement);
}

/**
 * Returns the whole lines that a replacement touched, with `context` more lines on either side, and the index of the
 * first line.
 */
export function widenToLines(
  { before, after, span }: Replaced,
  context: number,
): { before: string; after: string; firstLine: number } {
  if (!span) return { before, after, firstLine: 0 };
  // Context also has to cover the line that a replaced newline may have joined to the text.
  let [start, end] = [span[0] + 1, context ? span[1] : span[1] - 1];
  for (let count = 0; count <= context; count++) {
    start = start > 1 ? before.lastIndexOf('\n', start - 2) + 1 : 0;
    end = before.indexOf('\n', end) + 1 || before.length;
  }
  return {
    before: before.slice(start, end),
    after: after.slice(start, end + after.length - before.length),
    firstLine: before.slice(0, start).split('\n').length - 1,
  };
}
