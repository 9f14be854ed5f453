import type { GitConfig, Repository } from '../git/repository.ts';
import type { Person } from '../model/verdict.ts';
import { evidenceVersion } from '../store/edits.ts';
import type { Store } from '../store/store.ts';
import type { CacheKey } from './cache.ts';

/** The part of a snapshot that keys are made from. */
interface State {
  repository: Repository;
  worktrees: readonly string[];
  user: Person;
  config: GitConfig;
  store: Store;
}

/** Makes the key for the answer to a `question` that reads HEAD, the settings, the recorded edits and `inputs`. */
export function queryKey(state: State, question: string, ...inputs: unknown[]): CacheKey {
  const { repository, store, worktrees, user, config } = state;
  const settings = [...config].filter(([key]) =>
    /^(?:cc-blame|mailmap|blame|diff)\.|^core\.(?:ignorecase|precomposeunicode)$/.test(key),
  );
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
