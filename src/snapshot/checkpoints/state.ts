import { STORE_FILE } from '../../store/database.ts';
import { makeBatcher } from '../../util/batcher.ts';
import { concat, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { checkpointFolderOf, locateCheckpoints } from './locate.ts';

/** The files of one question ask at the same time, and share the calls of git. */
const locator = perSnapshot((snapshot) =>
  makeBatcher(async (lists: (readonly string[])[]) => {
    const located = await locateCheckpoints(snapshot, unique(concat(lists)));
    return new Map(located.map((checkpoint) => [checkpoint.id, checkpoint]));
  }),
);

/** Returns a text that changes when one of these checkpoints comes, goes or is replaced, or their edits get new ids. */
export async function describeCheckpoints(snapshot: RepoSnapshot, ids: readonly string[]): Promise<string> {
  const located = await locator(snapshot)(ids);
  const store = statIfThere(`${checkpointFolderOf(snapshot)}/${STORE_FILE}`);
  return JSON.stringify([store?.ino, store?.birthtimeMs, ids.map((id) => located.get(id))]);
}
