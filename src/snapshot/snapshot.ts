import type { Cache } from '../cache/cache.ts';
import { findUser, isSamePerson } from '../git/identity.ts';
import type { GitConfig, Repository } from '../git/repository.ts';
import { listWorktrees } from '../git/working-tree/worktrees.ts';
import type { Gate } from '../model/reader.ts';
import type { Person } from '../model/verdict.ts';
import type { Store } from '../store/store.ts';
import { entry } from '../util/collections.ts';
import type { Environment } from '../util/environment.ts';

/** HEAD, the settings and the evidence as one question sees them. It holds on to what it reads, so make one for each. */
export interface Snapshot {
  /** Null outside any repository. */
  repository: Repository | null;
  config: GitConfig;
  environment: Environment;
  store: Store;
  cache: Cache;
  /** What the question's reader may see. */
  gate: Gate;
  user: Person;
  isUser(person: Person): boolean;
  /** The top of each checkout that git knows of, this one first. */
  worktrees: string[];
  /** See `perSnapshot`. */
  memos: Map<unknown, Map<string, unknown>>;
}

/** A snapshot inside a repository. */
export interface RepoSnapshot extends Snapshot {
  repository: Repository;
}

export async function openSnapshot(
  parts: Pick<Snapshot, 'repository' | 'config' | 'environment' | 'store' | 'cache' | 'gate'>,
): Promise<Snapshot> {
  const { repository, config } = parts;
  const identities = await findUser(repository, config, parts.environment.variables);
  return {
    ...parts,
    user: identities[0],
    isUser: (person) => identities.some((identity) => isSamePerson(identity, person)),
    worktrees: repository ? listWorktrees(repository) : [],
    memos: new Map(),
  };
}

export function isInRepository(snapshot: Snapshot): snapshot is RepoSnapshot {
  return snapshot.repository !== null;
}

/** Memoizes a function in the snapshot that it is given, by its other arguments. */
export function perSnapshot<Value, Owner extends Snapshot = RepoSnapshot, Keys extends (string | number)[] = []>(
  make: (snapshot: Owner, ...keys: Keys) => Value,
): (snapshot: Owner, ...keys: Keys) => Value {
  return (snapshot, ...keys) => {
    const values = entry(snapshot.memos, make, () => new Map());
    const key = keys.join('\0');
    if (!values.has(key)) values.set(key, make(snapshot, ...keys));
    return values.get(key) as Value;
  };
}
