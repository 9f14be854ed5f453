import { bindsDifferently, type Link } from '../../diff/align.ts';
import { linesOf, type PatchHunk, type Row } from '../../diff/hunks.ts';
import { at, type IdSet } from '../../diff/line-table.ts';
import { maxBy } from '../../util/collections.ts';
import { totalWeight } from '../distinctiveness.ts';
import { DISTINCTIVE } from '../thresholds.ts';
import type { WorkingLine, WorkingText } from './working-text.ts';

/**
 * How much an edit has to show. `fresh`: this is the user's first change since. `split`: a part of it landed earlier.
 * `stale`: the file was committed without it in between, or long ago. `doubtful`: this is someone else's commit, or
 * one that was first made before the edit and most likely only rebased after it.
 */
export type Plausibility = 'next-change' | 'partly-used' | 'skipped' | 'foreign-or-late';

/** Links run from a hunk's `result` rows to the draft's slots, in order. */
export interface Placement {
  links: Link[];
  /** Where the hunk starts in the draft. */
  start: number;
}

export interface Search {
  draft: WorkingText;
  plausibility: Plausibility;
  /** Whether an added row is still to be had, not having landed in an earlier change. */
  isOpen(row: Row): boolean;
  /** The ids of the lines that any edit under consideration added. */
  written: IdSet;
  /** Slots that a later edit's undoing put back with only boilerplate to show where. They vouch for nothing. */
  hearsay: ReadonlySet<WorkingLine>;
}

export function isRecent(plausibility: Plausibility): boolean {
  return plausibility === 'next-change' || plausibility === 'partly-used';
}

/** The weight of the rows that the edit itself brought to the file. */
export function inventedWeight(rows: readonly Row[], { draft, isOpen }: Search): number {
  return totalWeight(linesOf(rows.filter((row) => row.sign === '+' && !draft.known.has(row.line.id) && isOpen(row))));
}

/** The rows of the hunk's result that the links start from. */
export function linkedRows({ result }: PatchHunk, links: readonly Link[]): Row[] {
  const rows: Row[] = [];
  for (const { oldStart, oldEnd } of links)
    for (let index = oldStart; index < oldEnd; index++) rows.push(result[index] as Row);
  return rows;
}

/** Those of `linkedRows` that nobody has altered. */
export function intactRows(hunk: PatchHunk, links: readonly Link[]): Row[] {
  const unaltered = links.filter((link) => !link.altered);
  return linkedRows(hunk, unaltered);
}

/** Where the hunk's result stands in the draft line for line, if that is more than chance. */
export function matchExact(hunk: PatchHunk, search: Search): Placement | undefined {
  const { slots } = search.draft;
  const { result } = hunk;
  if (result.length === 0) return slots.length === 0 ? { links: [], start: 0 } : undefined;
  // Taking back an earlier edit's lines leaves no trace in the change.
  const retracts = hunk.removed.some((row) => search.written.has(row.line.id));
  const starts = findRows(result, search.draft.ids).filter(
    (start) => retracts || result.some((_, index) => at(slots, start + index).isDisturbed),
  );
  const holdsNew = (start: number): boolean =>
    result.some((row, index) => row.sign === '+' && at(slots, start + index).isNew);
  const start = maxBy(
    starts,
    (one) => (one === hunk.start || holdsNew(one) ? slots.length : 0) - Math.abs(one - (hunk.start ?? 0)),
  );
  if (start === undefined) return undefined;

  const context = result.filter((row) => row.sign === ' ');
  const isPinned =
    start === hunk.start ||
    inventedWeight(hunk.added, search) >= DISTINCTIVE ||
    totalWeight(linesOf(context)) >= DISTINCTIVE / 2 ||
    (search.plausibility === 'next-change' &&
      starts.length === 1 &&
      result.some((row) => row.line.hasWords) &&
      (holdsNew(start) || retracts));
  if (!isPinned) return undefined;
  const links = result.map((row, index) => ({
    oldStart: index,
    oldEnd: index + 1,
    newStart: start + index,
    newEnd: start + index + 1,
    // Patches show tabs as spaces, so most rows differ from their line in some way.
    altered: row.sign === '+' && bindsDifferently(row.line, at(slots, start + index).line),
  }));
  return { links, start };
}

/** For a hunk that only deletes: the indexes of `ids` at which its lines stand again, with the context that they had. */
export function findUndeleted({ rows, added }: PatchHunk, ids: readonly number[]): number[] {
  if (added.length > 0 || totalWeight(linesOf(rows)) === 0) return [];
  return findRows(rows, ids).flatMap((start) => rows.flatMap(({ sign }, step) => (sign === '-' ? start + step : [])));
}

/** Every index of `ids` at which the rows stand, one after the other. */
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
