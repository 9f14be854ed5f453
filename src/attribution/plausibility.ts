import type { Edit } from '../model/edit.ts';
import { type ChangeInfo, precedes } from './change.ts';
import type { Plausibility } from './content/match-exact.ts';
import { MAX_COMMIT_DELAY_MS } from './thresholds.ts';

/** How likely the times and authors of a file's `changes` make it that an edit is in one of them. */
export function plausibilityOf(edit: Edit, change: ChangeInfo, changes: readonly ChangeInfo[]): Plausibility {
  if (change.kind === 'unversioned') return 'next-change';
  if (!change.byUser) return 'foreign-or-late';
  const isLate = !precedes(edit, change.authored);
  const from = isLate ? change.authored + 1 : edit.time;
  const to = isLate ? change.committed + 1 : change.authored;
  const isBetween = (other: ChangeInfo): boolean =>
    other.authored >= from &&
    other.authored < to &&
    other.byUser &&
    other.kind !== 'merge' &&
    other.identity !== change.identity;
  // A late edit is in a commit only if that was amended, which is likely only when no other commit was there to take it.
  if (isLate) return changes.some(isBetween) ? 'foreign-or-late' : 'next-change';
  if (!edit.timed || (change.modified ?? change.authored) - edit.time > MAX_COMMIT_DELAY_MS) return 'skipped';
  return changes.some(isBetween) ? 'skipped' : 'next-change';
}
