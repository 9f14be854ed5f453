import { findUser, isSamePerson } from '../git/identity.ts';
import type { GitConfig, Repository } from '../git/repository.ts';
import { listWorktrees } from '../git/worktrees.ts';
import type { Person } from '../model/verdict.ts';
import type { Store } from '../store/store.ts';

/** What every question needs: the evidence, and who is asking. */
export interface Context {
  /** Null outside any repository. */
  repository: Repository | null;
  config: GitConfig;
  store: Store;
  user: Person;
  isUser(person: Person): boolean;
  /** The top of each checkout that git knows of, this one first. */
  worktrees: string[];
}

/** A context inside a repository. */
export interface Project extends Context {
  repository: Repository;
}

export async function openProject<Found extends Repository | null>(
  repository: Found,
  config: GitConfig,
  store: Store,
): Promise<Context & { repository: Found }> {
  const identities = await findUser(repository, config);
  return {
    repository,
    config,
    store,
    user: identities[0],
    isUser: (person) => identities.some((identity) => isSamePerson(identity, person)),
    worktrees: repository ? listWorktrees(repository) : [],
  };
}

export function isProject(context: Context): context is Project {
  return context.repository !== null;
}

/** Makes a function that works out its answer once for each project. */
export function oncePerProject<Value, Key extends Context = Project>(
  make: (project: Key) => Value,
): (project: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (project) => {
    if (!values.has(project)) values.set(project, make(project));
    return values.get(project) as Value;
  };
}
