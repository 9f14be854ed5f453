import { editedNamesUnder } from '../../store/edits.ts';
import { unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { perSnapshot } from '../snapshot.ts';

/** Lists the names that an agent wrote to in a worktree and that no longer exist there. */
export const vanishedNames = perSnapshot(({ store, worktrees }) =>
  unique(worktrees.flatMap((root) => editedNamesUnder(store, root).filter((name) => !statIfThere(`${root}/${name}`)))),
);
