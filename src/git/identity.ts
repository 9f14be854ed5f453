import type { Person } from '../model/verdict.ts';
import type { Variables } from '../util/environment.ts';
import type { GitConfig, Repository } from './repository.ts';
import { askGit } from './run.ts';

/** Returns the current user twice: first as `.mailmap` has them, and then as git's settings do. */
export async function findUser(
  repository: Repository | null,
  config: GitConfig,
  variables: Variables,
  follow = applyMailmap,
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
  const [known = user] =
    user.name || user.email
      ? await follow(repository, [user])
      : parsePeople(await askGit(repository.root, ['var', 'GIT_AUTHOR_IDENT']));
  return [known, user];
}

/** Each of these people as `.mailmap` has them. */
export async function applyMailmap({ root }: Repository, people: Person[]): Promise<Person[]> {
  const plain = (text: string): string => text.replace(/[<>\r\n\0]/g, '');
  const input = people.map(({ name, email }) => `${plain(name)} <${plain(email)}>\n`).join('');
  return parsePeople(await askGit(root, ['check-mailmap', '--stdin'], { input }));
}

function parsePeople(output: string | null): Person[] {
  return [...(output ?? '').matchAll(/([^<\n]*?) ?<([^>]*)>[^\n]*/g)].map(([, name = '', email = '']) => ({
    name,
    email,
  }));
}

/** Two people count as the same if they have the same name or the same address. */
export function isSamePerson(one: Person, other: Person): boolean {
  const same = (a: string, b: string): boolean => a !== '' && a.toLowerCase() === b.toLowerCase();
  return same(one.email, other.email) || same(one.name, other.name);
}
