import { evidenceVersion } from '../store/edits.ts';
import type { Store } from '../store/store.ts';
import type { CacheKey } from './cache.ts';

/** The part of a snapshot that an answer about a whole repository depends on. */
interface RepositoryState {
  store: Store;
  repository: { root: string; head: string | null };
  worktrees: readonly string[];
  user: unknown;
  config: ReadonlyMap<string, string[]>;
}

/** For the answer to a `question` that reads HEAD, the settings, the recorded edits and whatever is in `inputs`. */
export function queryKey(state: RepositoryState, question: string, ...inputs: unknown[]): CacheKey {
  const { store, repository, worktrees, user, config } = state;
  const settings = [...config].filter(([key]) => /^(?:cc-blame|mailmap|blame|diff|trailer)\./.test(key));
  return [
    'query',
    question,
    repository.root,
    repository.head,
    evidenceVersion(store),
    worktrees,
    user,
    settings,
    inputs,
  ];
}
