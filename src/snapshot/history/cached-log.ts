import type { CacheKey } from '../../cache/cache.ts';
import { historySettings } from '../../git/history-settings.ts';
import type { LoggedCommit } from '../../git/log.ts';
import { listBranchTips } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

/** Null where history cannot be cached. */
export const settingsOf = perSnapshot(({ repository, config, environment }) =>
  historySettings(repository, config, environment.variables),
);

export const branchTips = perSnapshot(({ repository }) => listBranchTips(repository));

/** Calls one of the readers of `git log` through the cache. Revisions have to be full ids, or `--branches`. */
export async function cachedLog<Args extends unknown[]>(
  snapshot: RepoSnapshot,
  read: (repository: Repository, ...args: Args) => Promise<LoggedCommit[]>,
  ...args: Args
): Promise<LoggedCommit[]> {
  const { repository, cache } = snapshot;
  const settings = settingsOf(snapshot);
  if (settings === null) return read(repository, ...args);
  const branches = (args as unknown[]).flat().includes('--branches') ? await branchTips(snapshot) : null;
  const key: CacheKey = ['git-log', read.name, args, branches, settings];
  const cached = cache.get<LoggedCommit[]>(key);
  if (cached) return cached;
  const [commits, { redactProse }] = await Promise.all([
    read(repository, ...args),
    import('../../sources/secrets/redact.ts'),
  ]);
  // A secret in a message would be a secret in the cache.
  const messages = commits.flatMap(({ subject, trailers }) => [subject, ...trailers]).join('\n');
  if (redactProse(messages) === messages) cache.put(key, commits);
  return commits;
}
