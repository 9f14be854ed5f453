import { type IndexEntry, readIndexEntries } from '../git/working-tree/files.ts';
import { makeBatcher } from '../util/batcher.ts';
import { concat, unique } from '../util/collections.ts';
import { perSnapshot, type RepoSnapshot } from './snapshot.ts';

const readerOf = perSnapshot(({ repository }) =>
  makeBatcher((lists: (readonly string[])[]) => readIndexEntries(repository, unique(concat(lists)))),
);

/** Looks paths up in git's index. The calls of one turn of the event loop share a process and its result. */
export function findIndexEntries(snapshot: RepoSnapshot, paths: readonly string[]): Promise<Map<string, IndexEntry>> {
  return readerOf(snapshot)(paths);
}
