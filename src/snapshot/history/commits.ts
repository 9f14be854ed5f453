import type { CacheKey } from '../../cache/cache.ts';
import { type LoggedCommit, readCommits } from '../../git/log.ts';
import type { Commit } from '../../model/verdict.ts';
import { holdsSecret } from '../../sources/secrets/commits.ts';
import { getOrInsert, unique } from '../../util/collections.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { historyCache } from './cached-log.ts';

const KEY: CacheKey = ['git-log', 'commit'];

const knownCommits = perSnapshot(() => new Map<string, Commit>());
const readings = perSnapshot(() => new Map<string, Promise<void>>());

/** The commits that this question has read with their changes to all paths, by id. Renames are not detected. */
export const wholeCommits = perSnapshot(() => new Map<string, LoggedCommit>());

/** Loads the commits with these full ids, in their order. One question gets one object for each commit. */
export async function loadCommits(snapshot: RepoSnapshot, ids: readonly string[]): Promise<Commit[]> {
  const known = knownCommits(snapshot);
  const listMissing = (): string[] => unique(ids.filter((id) => !known.has(id)));
  const unknown = listMissing();
  for (const cached of unknown.length ? historyCache(snapshot).getAll<Commit>(KEY, unknown) : [])
    known.set(cached.id, cached);
  const missing = listMissing();
  const read = async (): Promise<void> => keepCommits(snapshot, await readCommits(snapshot.repository, missing));
  if (missing.length) await getOrInsert(readings(snapshot), missing.join(), read);
  return ids.map((id) => known.get(id) as Commit);
}

/**
 * Remembers commits that git has just printed, so that `loadCommits` need not read them. They must list their real
 * parents.
 */
export function keepCommits(snapshot: RepoSnapshot, commits: readonly LoggedCommit[]): void {
  const known = knownCommits(snapshot);
  for (const { files, ...commit } of commits) {
    if (known.has(commit.id)) continue;
    known.set(commit.id, commit);
    // A secret in a message would be a secret in the cache.
    if (!holdsSecret(commit)) historyCache(snapshot).put(KEY, commit, commit.id);
  }
}
