import type { ChangeInfo } from '../../attribution/change.ts';
import type { ChangeFacts } from '../../attribution/change-verdicts.ts';
import { readBoundary } from '../../git/refs.ts';
import { firstEventTime, recorderRanIn } from '../../store/coverage.ts';
import { gaps } from '../../store/edits.ts';
import { eventById } from '../../store/events.ts';
import { isAbsolute, pathWithin } from '../../util/paths.ts';
import { folded } from '../folding.ts';
import { perSnapshot, type Snapshot } from '../snapshot.ts';

export const recorderGaps = perSnapshot(({ store }: Snapshot) => gaps(store));
export const evidenceSince = perSnapshot(({ store }: Snapshot) => firstEventTime(store));
const boundaryOf = perSnapshot(({ repository }: Snapshot) => new Set(repository ? readBoundary(repository) : []));

/** Gathers what is known of a change without looking at other changes. */
export function ownContext(snapshot: Snapshot, { ref, kind }: ChangeInfo): ChangeFacts {
  const { repository, worktrees, store, user } = snapshot;
  const file = isAbsolute(ref.path) ? ref.path : `${repository?.root}/${ref.path}`;
  const copies = [file, ...worktrees.map((root) => `${root}/${ref.path}`)].map((copy) => folded(snapshot, copy));
  return {
    user,
    previousCommit: null,
    gaps: recorderGaps(snapshot).filter((gap) =>
      copies.some((copy) => pathWithin(folded(snapshot, gap.path), copy) !== null),
    ),
    evidenceSince: evidenceSince(snapshot),
    // The recorder compares only the files that git knows.
    recorderRan: (from, to) => kind !== 'unversioned' && recorderRanIn(store, worktrees, from, to),
    sessions: [],
    programRuns: [],
    isBoundary: boundaryOf(snapshot).has(ref.commit ?? ''),
    team: null,
    passedCommitCheck: false,
    endOf: (edit) => eventById(store, edit.event)?.ended ?? edit.time,
  };
}
