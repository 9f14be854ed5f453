import type { Cache } from '../cache/cache.ts';
import { readHistorySettings } from '../git/history-settings.ts';
import { applyMailmap, findUser, isSamePerson } from '../git/identity.ts';
import type { GitConfig, Repository } from '../git/repository.ts';
import { listWorktrees } from '../git/working-tree/worktrees.ts';
import type { Gate } from '../model/reader.ts';
import type { Person } from '../model/verdict.ts';
import { type EvidenceMark, markEvidence } from '../store/revisions.ts';
import type { Store } from '../store/store.ts';
import { getOrInsert } from '../util/collections.ts';
import type { Environment } from '../util/environment.ts';
import { listNames, readTextOrNull } from '../util/small-files.ts';

/**
 * HEAD, the settings and the evidence as one question sees them. A snapshot remembers what it reads, so each question
 * needs its own.
 */
export interface Snapshot {
  /** Null outside any repository. */
  repository: Repository | null;
  config: GitConfig;
  environment: Environment;
  store: Store;
  cache: Cache;
  /** What the question's reader may see. */
  gate: Gate;
  warn: (message: string) => void;
  user: Person;
  isUser: (person: Person) => boolean;
  /** The top of each checkout that git knows of, this one first. */
  worktrees: string[];
  /** When the question began, and where the evidence stood then. */
  openedAt: number;
  mark: EvidenceMark;
  /** See `perSnapshot`. */
  memos: Map<unknown, Map<string, unknown>>;
}

/** A snapshot inside a repository. */
export interface RepoSnapshot extends Snapshot {
  repository: Repository;
}

export async function openSnapshot(
  parts: Pick<Snapshot, 'repository' | 'config' | 'environment' | 'store' | 'cache' | 'gate' | 'warn'>,
): Promise<Snapshot> {
  const { repository, config, environment } = parts;
  const [identities, worktrees] = await Promise.all([
    findUser(repository, config, environment.variables, (found, people) =>
      followMailmap({ ...parts, repository: found }, people),
    ),
    repository ? findWorktrees(repository, parts.cache) : [],
  ]);
  return {
    ...parts,
    user: identities[0],
    isUser: (person) => identities.some((identity) => isSamePerson(identity, person)),
    worktrees,
    openedAt: Date.now(),
    mark: markEvidence(parts.store),
    memos: new Map(),
  };
}

/** Calls `listWorktrees` through the cache, so that a repeated question starts no process. */
function findWorktrees(repository: Repository, cache: Cache): Promise<string[]> {
  const { root, bare, commonFolder } = repository;
  // Git keeps each linked worktree's place in a file of its own.
  const links = listNames(`${commonFolder}/worktrees`).map((name) =>
    readTextOrNull(`${commonFolder}/worktrees/${name}/gitdir`),
  );
  return cache.through(['query', 'worktrees', root, bare, commonFolder, links], () => listWorktrees(repository));
}

/** Calls `applyMailmap` through the cache, so that a repeated question starts no process. */
export function followMailmap(
  { repository, config, environment, cache }: Pick<RepoSnapshot, 'repository' | 'config' | 'environment' | 'cache'>,
  people: Person[],
): Promise<Person[]> {
  const settings = readHistorySettings(repository, config, environment.variables);
  const ask = (): Promise<Person[]> => applyMailmap(repository, people);
  return settings === null ? ask() : cache.through(['mailmap', people, settings], ask);
}

export function isInRepository(snapshot: Snapshot): snapshot is RepoSnapshot {
  return snapshot.repository !== null;
}

/** Memoizes a function in the snapshot that it is given, by its other arguments. */
export function perSnapshot<Value, Owner extends Snapshot = RepoSnapshot, Keys extends (string | number)[] = []>(
  make: (snapshot: Owner, ...keys: Keys) => Value,
): (snapshot: Owner, ...keys: Keys) => Value {
  return (snapshot, ...keys) => {
    const values = getOrInsert(snapshot.memos, make, () => new Map());
    const key = keys.join('\0');
    if (!values.has(key)) values.set(key, make(snapshot, ...keys));
    return values.get(key) as Value;
  };
}
