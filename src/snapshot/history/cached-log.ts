import type { Cache } from '../../cache/cache.ts';
import { readHistorySettings } from '../../git/history-settings.ts';
import type { LoggedCommit } from '../../git/log.ts';
import { listBranchTips } from '../../git/refs.ts';
import type { Repository } from '../../git/repository.ts';
import { hashOf } from '../../util/hash.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

/** Describes the settings that shape what git says about history. Returns null where history cannot be cached. */
export const settingsOf = perSnapshot(({ repository, config, environment }) =>
  readHistorySettings(repository, config, environment.variables),
);

export const branchTips = perSnapshot(({ repository }) => listBranchTips(repository));

/** The cache for what git says about commits that are named by their ids. It stays empty where that can change. */
export const historyCache = perSnapshot((snapshot): Pick<Cache, 'get' | 'getAll' | 'put' | 'through'> => {
  const { cache } = snapshot;
  const settings = settingsOf(snapshot);
  if (settings === null)
    return { get: () => undefined, getAll: () => [], put: () => {}, through: (_key, work) => work() };
  const hash = hashOf(settings);
  return {
    get: (key) => cache.get([...key, hash]),
    getAll: (key, items) => cache.getAll([...key, hash], items),
    put: (key, value, item) => cache.put([...key, hash], value, item),
    through: (key, work) => cache.through([...key, hash], work),
  };
});

/** Calls one of the readers of `git log` through the cache, without the commits' messages. Revisions have to be full ids. */
export function cachedLog<Args extends unknown[]>(
  snapshot: RepoSnapshot,
  read: (repository: Repository, ...args: Args) => Promise<LoggedCommit[]>,
  ...args: Args
): Promise<Pick<LoggedCommit, 'id' | 'files'>[]> {
  return historyCache(snapshot).through(['git-log', 'log', read.name, args], async () =>
    (await read(snapshot.repository, ...args)).map(({ id, files }) => ({ id, files })),
  );
}
