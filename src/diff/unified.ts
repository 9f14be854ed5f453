import { type DiffRange, findDiffRanges, matchSequences } from './patience.ts';

/** A row of a unified diff. Its index is in the old text for '-', and otherwise in the new one. */
export interface DiffRow {
  sign: ' ' | '-' | '+';
  index: number;
}

export interface UnifiedHunk {
  /** The indexes at which the hunk starts on each side. */
  oldStart: number;
  newStart: number;
  rows: DiffRow[];
}

export const CONTEXT_LINES = 3;

export function unifiedDiff(before: readonly string[], after: readonly string[], context?: number): UnifiedHunk[] {
  const ranges = findDiffRanges(matchSequences(before, after), before.length);
  return groupIntoHunks(slideRangesDown(ranges, before, after), after.length, context);
}

/**
 * Moves each range that only adds or only removes as far down as equal lines allow, which is where agents' own patches
 * put it. Otherwise a function that was added below another would begin with the closing lines of that one.
 */
export function slideRangesDown<Item>(
  ranges: readonly DiffRange[],
  before: readonly Item[],
  after: readonly Item[],
): DiffRange[] {
  return ranges.map(([oldStart, oldEnd, newStart, newEnd], index) => {
    const [lines, start, end] = oldStart === oldEnd ? [after, newStart, newEnd] : [before, oldStart, oldEnd];
    const limit = oldStart === oldEnd || newStart === newEnd ? (ranges[index + 1]?.[2] ?? after.length) : newEnd;
    let by = 0;
    while (newEnd + by < limit && lines[start + by] === lines[end + by]) by++;
    return [oldStart + by, oldEnd + by, newStart + by, newEnd + by];
  });
}

/** Turns the ranges into hunks with some lines of context. Ranges whose context meets share a hunk. */
export function groupIntoHunks(
  ranges: readonly DiffRange[],
  newLength: number,
  context = CONTEXT_LINES,
): UnifiedHunk[] {
  const hunks: UnifiedHunk[] = [];
  let rows: DiffRow[] = [];
  let shown = 0;
  const put = (sign: DiffRow['sign'], start: number, end: number): void => {
    for (let index = start; index < end; index++) rows.push({ sign, index });
  };
  for (const [position, [oldStart, oldEnd, newStart, newEnd]] of ranges.entries()) {
    const from = Math.max(shown, newStart - context);
    if (position === 0 || from > shown) {
      rows = [];
      hunks.push({ oldStart: oldStart - (newStart - from), newStart: from, rows });
    }
    shown = Math.min(newEnd + context, ranges[position + 1]?.[2] ?? newLength);
    put(' ', from, newStart);
    put('-', oldStart, oldEnd);
    put('+', newStart, newEnd);
    put(' ', newEnd, shown);
  }
  return hunks;
}
