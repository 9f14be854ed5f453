import type { ChangeInfo } from '../../attribution/change.ts';
import type { ChangeContext } from '../../attribution/change-verdicts.ts';
import { firstPeriodStart, recorderWatched } from '../../ingest/recorder-periods.ts';
import { gaps } from '../../store/edits.ts';
import { eventById } from '../../store/events.ts';
import { earliestCommitAfter, endOfSecond } from '../../util/git-time.ts';
import { isAbsolute, pathWithin } from '../../util/paths.ts';
import { perSnapshot, type Snapshot } from '../snapshot.ts';

const recorderOf = perSnapshot(({ store }: Snapshot) => ({ gaps: gaps(store), watched: recorderWatched(store) }));

/** The date of the first commit that the recorder can know anything about. Infinite without the recorder. */
export const recorderStart = perSnapshot((snapshot: Snapshot) =>
  earliestCommitAfter(Math.min(firstPeriodStart(snapshot.store), recorderOf(snapshot).gaps[0]?.time ?? Infinity)),
);

/** What the user's own store knows of a change, besides its edits. */
export function ownContext(
  snapshot: Snapshot,
  { ref, kind }: ChangeInfo,
  previousCommit: number | null,
): ChangeContext {
  const { repository, worktrees, store, user } = snapshot;
  const recorder = recorderOf(snapshot);
  const file = isAbsolute(ref.path) ? ref.path : `${repository?.root}/${ref.path}`;
  const copies = [file, ...worktrees.map((root) => `${root}/${ref.path}`)];
  return {
    user,
    passedCommitCheck: false,
    team: null,
    recorder: {
      gaps: recorder.gaps.filter((gap) => copies.some((copy) => pathWithin(gap.path, copy) !== null)),
      // The recorder compares only the files that git knows.
      watched: (from, to) => kind !== 'unversioned' && recorder.watched(file, from, endOfSecond(to) - 1),
      previousCommit,
    },
    endOf: (edit) => eventById(store, edit.event)?.ended ?? edit.time,
  };
}
