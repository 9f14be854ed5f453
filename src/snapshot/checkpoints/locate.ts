import type { CacheKey } from '../../cache/cache.ts';
import {
  type CheckpointAuthor,
  listCheckpointRefs,
  placesOf,
  readCheckpointAuthors,
} from '../../git/remote/checkpoints.ts';
import { isOff } from '../../git/repository.ts';
import { findTrees } from '../../git/trees.ts';
import { checkpointFolder } from '../../store/checkpoints.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { unlessGitFails } from './warnings.ts';

export interface LocatedCheckpoint {
  id: string;
  tree: string;
  authors: CheckpointAuthor[];
}

export const checkpointRefsOf = perSnapshot(({ repository }) => listCheckpointRefs(repository));

export function checkpointFolderOf({ repository, config }: RepoSnapshot): string {
  return checkpointFolder(repository.commonFolder, !isOff(config, 'cc-blame.keepreplies'));
}

/** Finds the checkpoints that this clone has. Many that commits name were never pushed, or have been deleted. */
export async function locateCheckpoints(snapshot: RepoSnapshot, ids: readonly string[]): Promise<LocatedCheckpoint[]> {
  return (await unlessGitFails(snapshot, findInGit(snapshot, ids))) ?? [];
}

async function findInGit(snapshot: RepoSnapshot, ids: readonly string[]): Promise<LocatedCheckpoint[]> {
  const { repository, cache } = snapshot;
  const refs = await checkpointRefsOf(snapshot);
  const known = new Map<string, LocatedCheckpoint | false | undefined>();
  const keyOf = (id: string): CacheKey => ['query', 'checkpoint', id, placesOf(refs, id), repository.shallow];
  for (const id of ids) known.set(id, placesOf(refs, id).length > 0 && cache.get<LocatedCheckpoint | false>(keyOf(id)));
  const unknown = ids.filter((id) => known.get(id) === undefined);

  const names = unknown.flatMap((id) => placesOf(refs, id).map(({ tree }) => tree));
  const trees = new Map((await findTrees(repository, names)).map((tree, index) => [names[index], tree]));
  const found = unknown.flatMap((id) => {
    const place = placesOf(refs, id).find(({ tree }) => trees.get(tree));
    return place ? { id, commit: place.commit, tree: trees.get(place.tree) as string } : [];
  });
  // Each branch has its own log, and one more covers all the refs.
  for (const group of groupBy(found, ({ commit }) => refs.branches.indexOf(commit)).values()) {
    const authors = await readCheckpointAuthors(repository, unique(group.map(({ commit }) => commit)));
    for (const { id, tree } of group) known.set(id, { id, tree, authors: authors.get(id) ?? [] });
  }
  for (const id of unknown) cache.put(keyOf(id), known.get(id) ?? false);
  return [...known.values()].flatMap((checkpoint) => checkpoint || []);
}
