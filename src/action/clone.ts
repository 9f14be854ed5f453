// The action works in a repository of its own, with no files checked out. The job's checkout stays as it is, and no
// file of the pull request is on disk, where it could be taken for an audit log, a hook or a setting.
import fs from 'node:fs';
import path from 'node:path';
import { setSecret } from '@actions/core';
import { refspecsOf } from '../git/remote/checkpoints.ts';
import { fetchRefs } from '../git/remote/remotes.ts';
import { FETCHED, PUBLISHED } from '../git/remote/team-refs.ts';
import { findRepository, type GitConfig, isPartialClone, type Repository, readConfig } from '../git/repository.ts';
import { git, withVariables } from '../git/run.ts';
import { findCheckpointIds } from '../git/trailers.ts';
import type { Variables } from '../util/environment.ts';
import { messageOf, UserError } from '../util/errors.ts';

/** The part of GitHub's event that the action reads. A fork that was deleted has no `repo`. */
export interface PullRequest {
  number: number;
  base: { sha: string; repo?: { clone_url?: string } };
  head: { sha: string; repo?: { clone_url?: string } | null };
}

export interface Clone {
  folder: string;
  /** An environment with an empty home folder, and none of the runner's git settings or agents' logs. */
  variables: Variables;
  /** Why the evidence in the pull request's fork is missing, if it is. */
  forkFailure: string | null;
}

interface Job {
  checkout: string;
  /** The action may write in this empty folder. */
  scratch: string;
  serverUrl: string;
  token: string;
}

type Setting = [key: string, value: string];

const SHA256_LENGTH = 64;
/** Git needs these environment variables in order to start. */
const INHERITED = /^(?:PATH|PATHEXT|SYSTEMROOT|TMPDIR|TEMP|TMP|LANG|LD_LIBRARY_PATH|GIT_EXEC_PATH)$/i;

/** Fetches the whole history of both ends of the pull request, and the evidence that its authors have published. */
export async function fetchPullRequest({ base, head }: PullRequest, job: Job): Promise<Clone> {
  const { checkout, address, transport } = await readCheckout(job);
  const folder = path.join(job.scratch, 'clone');
  const variables = createIsolatedEnvironment(job.scratch);
  const runGit = (...args: string[]): Promise<Buffer> => withVariables(variables, () => git(folder, args));
  fs.mkdirSync(folder);
  await runGit('init', '--quiet', `--object-format=${head.sha.length === SHA256_LENGTH ? 'sha256' : 'sha1'}`);
  if (checkout) fs.writeFileSync(`${folder}/.git/objects/info/alternates`, `${checkout.commonFolder}/objects\n`);

  const clone = (await withVariables(variables, () => findRepository(folder))) as Repository;
  const fetch = (from: string, refspecs: string[]): Promise<void> =>
    withVariables(transport, () => fetchRefs(clone, { name: from, address: from }, refspecs));
  await fetch(address, [
    `${base.sha}:refs/pull/base`,
    `${head.sha}:refs/pull/head`,
    `${PUBLISHED}*:${FETCHED}origin/*`,
    'refs/notes/ai*:refs/notes/ai*',
  ]);
  // Checkpoints are large, so none is fetched unless the pull request's commits name it.
  const checkpoints = findCheckpointIds(String(await runGit('log', '--format=%B', `${base.sha}..${head.sha}`)));
  if (checkpoints) await fetch(address, refspecsOf(checkpoints));
  const fork = head.repo?.clone_url;
  const forkFailure =
    fork && fork !== base.repo?.clone_url
      ? await fetch(fork, [`${PUBLISHED}*:${FETCHED}fork/*`]).then(() => null, messageOf)
      : null;

  // With no files on disk, git reads `.gitattributes` from the index. No filter is defined, so none can run.
  await runGit('update-ref', 'HEAD', 'refs/pull/head');
  await runGit('read-tree', 'HEAD');
  fs.appendFileSync(`${folder}/.git/config`, '[mailmap]\nblob = HEAD:.mailmap\n');
  return { folder, variables, forkFailure };
}

/**
 * Reads how the job's checkout reaches its remote. `checkout` is null for a shallow or partial clone, whose objects
 * cannot be borrowed.
 */
async function readCheckout(job: Job): Promise<{ checkout: Repository | null; address: string; transport: Variables }> {
  // In a container the workspace belongs to another user, so git has to be told to trust it.
  const trusting = addSettings([['safe.directory', job.checkout]]);
  const [repository, config] = fs.existsSync(job.checkout)
    ? await withVariables(trusting, () => Promise.all([findRepository(job.checkout), readConfig(job.checkout)]))
    : [];
  const address = config?.get('remote.origin.url')?.[0];
  if (!repository || !config || !address)
    throw new UserError(
      `${job.checkout} is not a checkout with the remote origin`,
      'Run actions/checkout first, and give both steps the same `path`.',
    );
  const checkout = repository.shallow || isPartialClone(config) ? null : repository;
  return { checkout, address, transport: addSettings(findCredentials(config, job)) };
}

/** Finds the credentials that actions/checkout left in the checkout's settings, or else uses the action's token. */
function findCredentials(config: GitConfig, { serverUrl, token }: Job): Setting[] {
  const key = `http.${new URL(serverUrl).origin}/.extraheader`;
  const basic = Buffer.from(`x-access-token:${token}`).toString('base64');
  if (token) setSecret(basic);
  const headers = config.get(key) ?? (token ? [`AUTHORIZATION: basic ${basic}`] : []);
  return [
    // The empty value clears the list, because GitHub refuses a header that comes twice.
    ...(headers.length ? ['', ...headers] : []).map((header): Setting => [key, header]),
    ...(config.get('core.sshcommand') ?? []).map((command): Setting => ['core.sshCommand', command]),
  ];
}

/**
 * Returns the job's environment with more git settings. The settings hold credentials, so they go into no file and no
 * argument.
 */
function addSettings(settings: Setting[]): Variables {
  const first = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const added = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  // These variables are dropped, because they would send git to another repository than the one that it is asked about.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...inherited } = process.env;
  return {
    ...inherited,
    ...Object.fromEntries(added),
    GIT_CONFIG_COUNT: String(first + settings.length),
    GIT_TERMINAL_PROMPT: '0',
  };
}

function createIsolatedEnvironment(scratch: string): Variables {
  const home = path.join(scratch, 'home');
  fs.mkdirSync(home);
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return { ...Object.fromEntries(inherited), HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: '1' };
}
