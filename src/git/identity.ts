import fs from 'node:fs';
import type { Person } from '../model/verdict.ts';
import type { Variables } from '../util/environment.ts';
import type { GitConfig, Repository } from './repository.ts';
import { askGit } from './run.ts';

/** The current user as `.mailmap` has them, then as git's settings do. */
export async function findUser(
  repository: Repository | null,
  config: GitConfig,
  variables: Variables = {},
): Promise<[Person, Person]> {
  const setting = (field: string): string | undefined =>
    config.get(`author.${field}`)?.at(-1) ?? config.get(`user.${field}`)?.at(-1);
  // Git sets these variables for hooks, to someone else under `commit --author`, so the settings come first.
  const { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, EMAIL } = variables;
  const user = {
    name: setting('name') ?? GIT_AUTHOR_NAME ?? '',
    email: setting('email') ?? GIT_AUTHOR_EMAIL ?? EMAIL ?? '',
  };
  if (!repository) return [user, user];
  const hasMailmap =
    repository.bare ||
    config.has('mailmap.file') ||
    config.has('mailmap.blob') ||
    fs.existsSync(`${repository.root}/.mailmap`);
  const isGuessed = !user.name && !user.email;
  if (!hasMailmap && !isGuessed) return [user, user];
  const answer = isGuessed
    ? await askGit(repository.root, ['var', 'GIT_AUTHOR_IDENT'])
    : await askGit(repository.root, ['check-mailmap', '--stdin'], { input: `${user.name} <${user.email}>\n` });
  const [, name = user.name, email = user.email] = /^(.*?) ?<(.*)>/.exec(answer ?? '') ?? [];
  return [{ name, email }, user];
}

/** The same name or the same address. */
export function isSamePerson(one: Person, other: Person): boolean {
  const same = (a: string, b: string): boolean => a !== '' && a.toLowerCase() === b.toLowerCase();
  return same(one.email, other.email) || same(one.name, other.name);
}
