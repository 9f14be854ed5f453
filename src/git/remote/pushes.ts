// What git tells its hooks about a push, and the note that the pre-push hook leaves for the hook after the push.
import { setTimeout as sleep } from 'node:timers/promises';
import { ageOf, readTextOrNull, removeFile, writePrivate } from '../../util/small-files.ts';
import type { GitConfig, Repository } from '../repository.ts';
import { askGit, git } from '../run.ts';
import { listRemote, type Remote } from './remotes.ts';

/** One ref that git is about to change on the remote. */
export interface RefUpdate {
  ref: string;
  /** The object that the ref will point at, which is all zeros for a deletion. */
  id: string;
}

/**
 * The name of the note in the git folder. Its first line is the remote as JSON. The hook after the push uses `grep` to
 * look for the other lines in its input.
 */
export const PENDING_PUSH = 'CC_BLAME_PUSH';

/** An older note is ignored, since a dry run or a rejected push leaves its note behind. */
const MAX_PUSH_MS = 60 * 60_000;
const SECONDS_BETWEEN_POLLS = [1, 2, 4, 8, 16, 32, 64, 128];
const MAX_AWAITED_REFS = 20;

/** The branches and tags among the lines that git gives a pre-push hook. */
export function parseRefUpdates(input: string): RefUpdate[] {
  return input.split('\n').flatMap((line) => {
    // The first field is what the user typed, which may hold spaces.
    const [id = '', ref = ''] = line.trim().split(' ').slice(-3);
    return /^[0-9a-f]{40,64}$/.test(id) && /^refs\/(?:heads|tags)\//.test(ref) ? { ref, id } : [];
  });
}

/** Lines that `parseRefUpdates` reads. */
export function formatRefUpdates(updates: readonly RefUpdate[]): string {
  return updates.map(({ id, ref }) => `- ${id} ${ref} -`).join('\n');
}

/**
 * Picks a few of the updates that can bring commits. The remote is polled for these to learn whether the push has
 * arrived.
 */
export function selectAwaited(updates: readonly RefUpdate[]): RefUpdate[] {
  return updates.filter(({ id }) => /[^0]/.test(id)).slice(0, MAX_AWAITED_REFS);
}

/** Whether the push will write a remote-tracking branch if it succeeds, which is when git runs a hook after it. */
export async function movesTrackingBranch(
  { root }: Repository,
  config: GitConfig,
  { name }: Remote,
  updates: readonly RefUpdate[],
): Promise<boolean> {
  const refspecs = (config.get(`remote.${name.toLowerCase()}.fetch`) ?? []).map((one) => one.replace(/^\+/, ''));
  const refs = updates.length ? updates.map(({ ref }) => ref) : [await askGit(root, ['symbolic-ref', '-q', 'HEAD'])];
  const isTracked = (branch: string): boolean =>
    refspecs.includes(`refs/heads/${branch}:refs/remotes/${name}/${branch}`);
  return refs.some((ref) => ref?.startsWith('refs/heads/') && ['*', ref.slice('refs/heads/'.length)].some(isTracked));
}

export async function notePendingPush(
  { root, gitFolder }: Repository,
  remote: Remote,
  updates: readonly RefUpdate[],
): Promise<void> {
  // Git does not tell the pre-push hook about a branch that is up to date, yet writes its remote-tracking branch
  // afterwards. So with no updates, the note expects any local branch.
  const ids = updates.length
    ? updates.map(({ id }) => id)
    : ((await git(root, ['rev-parse', '--branches'])).toString().match(/\w+/g) ?? []);
  const expected = ids.map((id) => ` ${id} refs/remotes/${remote.name}/\n`);
  writePrivate(`${gitFolder}/${PENDING_PUSH}`, `${JSON.stringify(remote)}\n${expected.join('')}`);
}

/**
 * Returns the remote of the push that has just succeeded, and deletes the note, so that a push of many refs is dealt
 * with once.
 */
export function takePendingPush({ gitFolder }: Repository): Remote | null {
  const file = `${gitFolder}/${PENDING_PUSH}`;
  const [first] = (ageOf(file) < MAX_PUSH_MS && readTextOrNull(file)?.split('\n')) || [];
  removeFile(file);
  return first ? JSON.parse(first) : null;
}

/** Whether the remote takes any of the updates within a few minutes. */
export async function waitForPush(
  repository: Repository,
  remote: Remote,
  awaited: readonly RefUpdate[],
): Promise<boolean> {
  // The remote lists a tag by what it points at.
  const peeled = await git(repository.root, ['rev-parse', ...awaited.map(({ id }) => `${id}^{}`)]);
  const ids = peeled.toString().split('\n');
  const names = awaited.map(({ ref }) => ref);
  const patterns = names.flatMap((name) => [name, `${name}^{}`]);
  for (const seconds of SECONDS_BETWEEN_POLLS) {
    await sleep(1000 * seconds);
    const refs = await listRemote(repository, remote, patterns);
    if (names.some((name, index) => refs.get(name) === ids[index])) return true;
  }
  return false;
}
