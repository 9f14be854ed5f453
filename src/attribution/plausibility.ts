import { type Candidate, type ChangeInfo, precedes } from './change.ts';
import type { Plausibility } from './content/match-exact.ts';
import { MAX_COMMIT_DELAY_MS } from './thresholds.ts';

/** Rates how likely an edit is to be in `change`, by the times and authors of all the file's `changes`. */
export function ratePlausibility(edit: Candidate, change: ChangeInfo, changes: readonly ChangeInfo[]): Plausibility {
  if (change.kind === 'unversioned') return 'next-change';
  if (!change.byUser) return 'foreign-or-late';
  if (edit.movedInto) return 'partly-used';
  const isLate = !precedes(edit, change.authored);
  const from = isLate ? change.authored + 1 : edit.time;
  const to = isLate ? change.committed + 1 : change.authored;
  const isBetween = (other: ChangeInfo): boolean =>
    other.authored >= from && other.authored < to && competesWith(change, other);
  // An edit after the author time is in a commit only if the commit was amended. That is likely only if the user made
  // no other commit that could hold the edit.
  if (isLate) return changes.some(isBetween) ? 'foreign-or-late' : 'next-change';
  if (!edit.timed || (change.modified ?? change.authored) - edit.time > MAX_COMMIT_DELAY_MS) return 'skipped';
  return changes.some(isBetween) ? 'skipped' : 'next-change';
}

/** Returns when the user went on to another commit, or when `change` was last rewritten if that was earlier. */
export function findSupersededTime(change: ChangeInfo, changes: readonly ChangeInfo[]): number {
  return changes
    .filter((other) => other.authored > change.authored && competesWith(change, other))
    .reduce((first, { authored }) => Math.min(first, authored), change.committed);
}

function competesWith(change: ChangeInfo, other: ChangeInfo): boolean {
  return other.byUser && other.kind !== 'merge' && other.identity !== change.identity;
}
