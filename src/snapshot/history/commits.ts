import { type LoggedCommit, readCommits } from '../../git/log.ts';
import type { Commit } from '../../model/verdict.ts';
import { getOrInsert, unique } from '../../util/collections.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { historyCache } from './cached-log.ts';

const knownCommits = perSnapshot(() => new Map<string, Commit>());
const readings = perSnapshot(() => new Map<string, Promise<void>>());

/** Loads the commits with these full ids, in their order. One question gets one object for each commit. */
export async function loadCommits(snapshot: RepoSnapshot, ids: readonly string[]): Promise<Commit[]> {
  const known = knownCommits(snapshot);
  const keys = unique(ids.filter((id) => !known.has(id))).map((id) => ['git-log', 'commit', id] as const);
  for (const cached of keys.length ? historyCache(snapshot).getAll<Commit>(keys) : [])
    if (cached) known.set(cached.id, cached);
  const missing = unique(ids.filter((id) => !known.has(id)));
  const read = async (): Promise<void> => keepCommits(snapshot, await readCommits(snapshot.repository, missing));
  if (missing.length) await getOrInsert(readings(snapshot), missing.join(), read);
  return ids.map((id) => known.get(id) as Commit);
}

/**
 * Remembers commits that git has just printed, so that `loadCommits` need not read them. They must list their real
 * parents.
 */
export async function keepCommits(snapshot: RepoSnapshot, commits: readonly LoggedCommit[]): Promise<void> {
  if (commits.length === 0) return;
  const { redactProse } = await import('../../sources/secrets/redact.ts');
  const known = knownCommits(snapshot);
  for (const { files, ...commit } of commits) {
    if (known.has(commit.id)) continue;
    known.set(commit.id, commit);
    const { id, parents, author, committer, authored, committed, ...fromMessage } = commit;
    const words = Object.values(fromMessage).flat(2).join('\n');
    // A secret in a message would be a secret in the cache.
    if (redactProse(words) === words) historyCache(snapshot).put(['git-log', 'commit', id], commit);
  }
}
