// The hooks may publish to one remote only. It is recorded by its URLs, since a name can be pointed elsewhere.
import path from 'node:path';
import { findDefaultRemote, listPushUrls, listRemoteNames, withoutPassword } from '../git/remote/remotes.ts';
import { listTeamRefs } from '../git/remote/team-refs.ts';
import type { GitConfig, Repository } from '../git/repository.ts';
import type { Person } from '../model/verdict.ts';
import { refIdOf } from '../snapshot/team/publications.ts';
import { fetchedFolder } from './pull.ts';

/** An empty value says that no remote is agreed. A set-up from before this setting has no value at all. */
export const PUSH_URL_KEY = 'cc-blame.pushUrl';

export function hasRecordedRemote(config: GitConfig): boolean {
  return config.has(PUSH_URL_KEY.toLowerCase());
}

export function agreedUrls(config: GitConfig): string[] {
  return (config.get(PUSH_URL_KEY.toLowerCase()) ?? []).filter(Boolean);
}

export function isAgreed({ root }: Repository, config: GitConfig, url: string): boolean {
  const normalize = (text: string): string => {
    const place = withoutPassword(text).replace(/^file:\/\/|\/+$/g, '');
    // Git takes anything with a colon before its first slash for a URL.
    return /^[^/]{2,}:/.test(place) ? place : path.resolve(root, place);
  };
  return agreedUrls(config).some((agreed) => normalize(agreed) === normalize(url));
}

/** The name of a remote that pushes to agreed URLs alone. */
export async function findAgreedRemote(repository: Repository, config: GitConfig): Promise<string | undefined> {
  if (agreedUrls(config).length === 0) return undefined;
  for (const name of await listRemoteNames(repository)) {
    const urls = await listPushUrls(repository, name);
    if (urls.every((url) => isAgreed(repository, config, url))) return name;
  }
  return undefined;
}

/**
 * Chooses the remote to record when the user names none: the remote that has the user's evidence, or else the one that
 * `git push` uses.
 */
export async function chooseRemote(
  repository: Repository,
  config: GitConfig,
  user: Person,
): Promise<string | undefined> {
  const usual = await findDefaultRemote(repository, config, 'push');
  const { evidence } = await listTeamRefs(repository);
  const used = (await listRemoteNames(repository)).filter((name) =>
    evidence.some((ref) => ref.name.startsWith(fetchedFolder({ name }) + refIdOf(user, ''))),
  );
  if (used.length === 0) return usual;
  // The hook of an earlier release published to every remote, so several may have evidence.
  return used.length === 1 ? used[0] : [usual, 'origin'].find((name) => name && used.includes(name));
}
