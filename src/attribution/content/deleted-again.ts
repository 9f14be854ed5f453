import { linesOf } from '../../diff/hunks.ts';
import { at, idsOf, type Line } from '../../diff/line-table.ts';
import type { Edit } from '../../model/edit.ts';
import type { Confidence } from '../../model/verdict.ts';
import { findConsecutiveRuns } from '../../util/collections.ts';
import { totalWeight } from '../distinctiveness.ts';
import { rateRestoring } from '../restored/runs.ts';
import { DISTINCTIVE } from '../thresholds.ts';
import { findUndeleted } from './match-exact.ts';
import type { ReverseApply } from './reverse-apply.ts';

/** How sure it is that a deletion was undone, as by `/rewind`. Short text counts as typed again. */
export type Reappearance = Confidence | 'retyped';

/** Whether `later` came after `edit`, succeeded, and was done to the same file or to a folder above it. */
export function follows(later: Edit | undefined, edit: Edit): boolean {
  return (
    later !== undefined &&
    later.time > edit.time &&
    later.outcome === 'ok' &&
    `${edit.path}/`.startsWith(`${later.path}/`)
  );
}

/**
 * Finds the lines that were matched to an edit although a later edit had deleted them, by index in the changed text.
 * `deletions` are the deleting hunks of which the text shows no trace.
 */
export function findDeletedAgain(
  { writers, movers, working }: ReverseApply,
  after: readonly Line[],
  deletions: ReverseApply['missing'],
): Map<number, Reappearance> {
  if (deletions.length === 0) return new Map();
  const matches = new Map([...movers, ...writers]);
  const deleters = new Map(deletions.flatMap(({ edit, hunk }) => hunk.removed.map(({ line }) => [line.id, edit])));
  const isDeleted = (index: number): boolean => {
    const match = matches.get(index);
    return match !== undefined && follows(deleters.get(match.row.line.id), match.edit);
  };
  const deletedAgain = new Map<number, Reappearance>();
  // A run with enough distinctive lines that were never deleted is skipped, because a line in it equals a deleted line
  // only by chance.
  for (const run of findConsecutiveRuns([...matches.keys()])) {
    const survivors = run.filter((index) => !isDeleted(index)).map((index) => at(after, index));
    if (totalWeight(survivors.filter(({ id }) => !working.idSetBefore.has(id))) >= DISTINCTIVE) continue;
    for (const index of run.filter(isDeleted)) deletedAgain.set(index, 'retyped');
  }
  const ids = idsOf(after);
  for (const { hunk } of deletions) {
    const reappearance = rateRestoring(linesOf(hunk.removed)) ?? 'retyped';
    for (const index of findUndeleted(hunk, ids).filter(isDeleted)) deletedAgain.set(index, reappearance);
  }
  return deletedAgain;
}
