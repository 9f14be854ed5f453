import { editedNamesUnder } from '../../store/edits.ts';
import { unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { perSnapshot } from '../snapshot.ts';

/** Names that Claude wrote to in a checkout and that are not there any more. */
export const vanishedNames = perSnapshot(({ store, worktrees }) =>
  unique(worktrees.flatMap((root) => editedNamesUnder(store, root).filter((name) => !statIfThere(`${root}/${name}`)))),
);
