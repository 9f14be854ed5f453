import { bindsDifferently, type Link, makeLink } from '../../diff/align.ts';
import { linesOf, type PatchHunk, type Row } from '../../diff/hunks.ts';
import { at } from '../../diff/line-table.ts';
import { maxBy } from '../../util/collections.ts';
import { totalWeight } from '../distinctiveness.ts';
import { DISTINCTIVE, MIN_ANCHOR_WEIGHT } from '../thresholds.ts';
import type { WorkingLine, WorkingText } from './working-text.ts';

/**
 * How likely an edit is to be part of a change, which sets how much of it has to be found.
 * - `next-change`: this is the user's first change to the file since the edit.
 * - `partly-used`: an earlier change has a part of it.
 * - `skipped`: the file was committed without it in between, or it was made long ago.
 * - `foreign-or-late`: someone else's commit, or one that was made before the edit and probably only rebased after it.
 */
export type Plausibility = 'next-change' | 'partly-used' | 'skipped' | 'foreign-or-late';

/** Links run from a hunk's `result` rows to the working text's lines, in order. */
export interface HunkMatch {
  links: Link[];
  /** Where the hunk starts in the working text. */
  start: number;
}

export interface Search {
  working: WorkingText;
  plausibility: Plausibility;
  /** Whether no earlier change has used this added row. */
  isUnused: (row: Row) => boolean;
  /** The ids of the lines that any edit under consideration added. */
  addedByEdits: ReadonlySet<number>;
  /** Lines that were put back at a position which only boilerplate matched. They cannot anchor another match. */
  weaklyPlaced: ReadonlySet<WorkingLine>;
}

export function isRecent(plausibility: Plausibility): boolean {
  return plausibility === 'next-change' || plausibility === 'partly-used';
}

/** The weight of the rows that the edit itself brought to the file. */
export function weighNewRows(rows: readonly Row[], { working, isUnused }: Search): number {
  return totalWeight(
    linesOf(rows.filter((row) => row.sign === '+' && !working.idSetBefore.has(row.line.id) && isUnused(row))),
  );
}

/** The rows of the hunk's result that the links start from. */
export function linkedRows({ result }: PatchHunk, links: readonly Link[]): Row[] {
  const rows: Row[] = [];
  for (const { oldStart, oldEnd } of links)
    for (let index = oldStart; index < oldEnd; index++) rows.push(result[index] as Row);
  return rows;
}

/** Returns those of `linkedRows` that nobody has altered. */
export function intactRows(hunk: PatchHunk, links: readonly Link[]): Row[] {
  const unaltered = links.filter((link) => !link.altered);
  return linkedRows(hunk, unaltered);
}

/** Finds where the hunk's result stands in the working text line for line, unless that could be chance. */
export function matchExact(hunk: PatchHunk, search: Search): HunkMatch | undefined {
  const { lines } = search.working;
  const { result } = hunk;
  if (result.length === 0) return lines.length === 0 ? { links: [], start: 0 } : undefined;
  // A hunk that removes an earlier edit's lines may leave no trace in the change, so it need not lie near a changed
  // line.
  const removesEarlierEdit = hunk.removed.some((row) => search.addedByEdits.has(row.line.id));
  const starts = findRows(result, search.working.ids).filter(
    (start) => removesEarlierEdit || result.some((_, index) => at(lines, start + index).isNearChange),
  );
  const holdsNew = (start: number): boolean =>
    result.some((row, index) => row.sign === '+' && at(lines, start + index).isNew);
  const start = maxBy(
    starts,
    (one) => (one === hunk.start || holdsNew(one) ? lines.length : 0) - Math.abs(one - (hunk.start ?? 0)),
  );
  if (start === undefined) return undefined;

  const context = result.filter((row) => row.sign === ' ');
  const isAnchored =
    start === hunk.start ||
    weighNewRows(hunk.added, search) >= DISTINCTIVE ||
    totalWeight(linesOf(context)) >= MIN_ANCHOR_WEIGHT ||
    (search.plausibility === 'next-change' &&
      starts.length === 1 &&
      result.some((row) => row.line.hasWords) &&
      (holdsNew(start) || removesEarlierEdit));
  if (!isAnchored) return undefined;
  // Patches show tabs as spaces, so most rows differ from their line in some way.
  const links = result.map(({ sign, line }, index) =>
    makeLink(index, start + index, sign === '+' && bindsDifferently(line, at(lines, start + index).line)),
  );
  return { links, start };
}

/** For a hunk that only deletes, finds the indexes of `ids` at which its lines stand again in their old context. */
export function findUndeleted({ rows, added }: PatchHunk, ids: readonly number[]): number[] {
  if (added.length > 0 || totalWeight(linesOf(rows)) === 0) return [];
  return findRows(rows, ids).flatMap((start) => rows.flatMap(({ sign }, step) => (sign === '-' ? start + step : [])));
}

/** Finds every index of `ids` at which the rows stand one after the other. */
function findRows(rows: readonly Row[], ids: readonly number[]): number[] {
  const first = (rows[0] as Row).line.id;
  const starts: number[] = [];
  for (let start = ids.indexOf(first); start >= 0; start = ids.indexOf(first, start + 1)) {
    let count = 1;
    while (count < rows.length && ids[start + count] === (rows[count] as Row).line.id) count++;
    if (count === rows.length) starts.push(start);
  }
  return starts;
}
