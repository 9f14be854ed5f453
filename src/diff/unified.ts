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
  return groupIntoHunks(findDiffRanges(matchSequences(before, after), before.length), after.length, context);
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
