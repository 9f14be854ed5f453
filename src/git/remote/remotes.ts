import { UserError } from '../../util/errors.ts';
import { type GitConfig, lookUpCommits, type Repository } from '../repository.ts';
import { askGit, type GitResult, tryGit } from '../run.ts';

export interface Remote {
  /** The remote as the user gave it: a configured name, a URL or a path. */
  name: string;
  /** The name or URL that is passed to git. */
  address: string;
}

/** Git's complaints about a remote become part of ours, so they must have no colour. */
const TO_REMOTE = { config: ['color.ui=false'], reachesRemote: true };
/** Leaves alone the user's FETCH_HEAD, tags, submodules and remote-tracking branches. */
const QUIET_FETCH = [
  '--quiet',
  '--no-tags',
  '--no-write-fetch-head',
  '--no-recurse-submodules',
  '--no-auto-gc',
  '--refmap=',
];
/** `--no-verify` is what keeps a pre-push hook from calling itself. */
const PLAIN_PUSH = ['--porcelain', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];

/** The remote that was named, or the one that `git push` or `git pull` would use. */
export async function findRemote(
  repository: Repository,
  config: GitConfig,
  named: string | undefined,
  purpose: 'push' | 'pull',
): Promise<Remote> {
  const name = named ?? (await findDefaultRemote(repository, config, purpose));
  if (name === undefined) {
    const hasAny = (await listRemoteNames(repository)).length > 0;
    throw new UserError(
      hasAny ? 'this repository has several remotes, and none is the default' : 'this repository has no remote',
      `Name a remote or a URL: \`cc-blame ${purpose} REMOTE\`.`,
    );
  }
  if (name === '' || name.startsWith('-')) throw new UserError(`'${name}' is not a remote`, '`git remote` lists them.');
  return purpose === 'push' ? findPushTarget(repository, name) : { name, address: name };
}

/**
 * Returns the remote with one of its push URLs as its address, by default the first. The fetch URL would not do,
 * because published evidence has to be read from where it was pushed.
 */
export async function findPushTarget(repository: Repository, name: string, url?: string): Promise<Remote> {
  const [urls, fetchUrl] = await Promise.all([
    listPushUrls(repository, name),
    askGit(repository.root, ['remote', 'get-url', '--', name]),
  ]);
  // Git applies a remote's other settings, such as a proxy, only when it is given the remote's name.
  const isOnePlace = fetchUrl === null || (urls.length === 1 && urls[0] === fetchUrl);
  return { name, address: isOnePlace ? name : (url ?? urls[0] ?? name) };
}

/** Lists the URLs that `git push NAME` goes to, in the form that git gives a pre-push hook. */
export async function listPushUrls({ root }: Repository, name: string): Promise<string[]> {
  const urls =
    (await askGit(root, ['remote', 'get-url', '--push', '--all', '--', name])) ??
    (await askGit(root, ['ls-remote', '--get-url', '--', name]));
  return (urls ?? name).split('\n');
}

export async function listRemoteNames({ root }: Repository): Promise<string[]> {
  return (await askGit(root, ['remote']))?.match(/.+/g) ?? [];
}

/** The remote's name without a password that it may hold. */
export function shownName({ name }: Remote): string {
  return withoutPassword(name);
}

/** Lists the object at each of the remote's refs that matches. For a tag, it gives what the tag points at. */
export async function listRemote(
  { root }: Repository,
  remote: Remote,
  patterns: string[],
): Promise<Map<string, string>> {
  const result = await tryGit(root, ['ls-remote', '--', remote.address, ...patterns], TO_REMOTE);
  const rows = requireSuccess(result, `could not read ${shownName(remote)}`).split('\n');
  return new Map(
    rows.flatMap((row) => {
      const [id = '', name] = row.split('\t');
      return name ? [[name.replace(/\^\{\}$/, ''), id] as const] : [];
    }),
  );
}

export async function fetchRefs(
  { root }: Repository,
  remote: Remote,
  refspecs: string[],
  { prune = false, whole = false } = {},
): Promise<void> {
  const args = ['fetch', ...QUIET_FETCH, prune ? '--prune' : '--no-prune', '--no-prune-tags', '--stdin'];
  // A partial clone would otherwise leave out the files of the evidence, and no question can fetch those.
  if (whole) args.push('--no-filter');
  const result = await tryGit(root, [...args, '--', remote.address], {
    ...TO_REMOTE,
    input: `${refspecs.join('\n')}\n`,
  });
  requireSuccess(result, `could not fetch from ${shownName(remote)}`);
}

/** Moves a remote's ref to a commit, or deletes it. Returns false when the ref is no longer at `from`. */
export async function moveRemoteRef(
  repository: Repository,
  remote: Remote,
  ref: string,
  { from, to }: { from: string | null; to: string | null },
): Promise<boolean> {
  const lease = `--force-with-lease=${ref}:${from ?? ''}`;
  const result = await tryGit(
    repository.root,
    ['push', ...PLAIN_PUSH, lease, '--', remote.address, `${to ?? ''}:${ref}`],
    TO_REMOTE,
  );
  const refusal = /^!\t.*\t(.*)$/m.exec(result.stdout.toString())?.[1];
  // Git and each kind of server word a lost race differently, so the ref itself is checked.
  if (refusal && ((await listRemote(repository, remote, [ref])).get(ref) ?? null) !== from) return false;
  requireSuccess(refusal ? { ...result, stderr: refusal } : result, `could not push to ${shownName(remote)}`);
  return true;
}

/** Keeps those of the ids that are commits in this repository, or tags of a commit. */
export async function keepKnownCommits(repository: Repository, ids: readonly string[]): Promise<string[]> {
  const commits = await lookUpCommits(repository, ids);
  return ids.filter((_, index) => commits[index]);
}

export async function findDefaultRemote(
  repository: Repository,
  config: GitConfig,
  purpose: 'push' | 'pull',
): Promise<string | undefined> {
  const [branch, remotes] = await Promise.all([
    askGit(repository.root, ['symbolic-ref', '--quiet', '--short', 'HEAD']),
    listRemoteNames(repository),
  ]);
  const setting = (key: string): string | undefined => config.get(key.toLowerCase())?.at(-1);
  const forPushing = purpose === 'push' ? [`branch.${branch}.pushRemote`, 'remote.pushDefault'] : [];
  return (
    [...forPushing, `branch.${branch}.remote`].map(setting).find((name) => name && name !== '.') ??
    (remotes.length === 1 ? remotes[0] : remotes.find((name) => name === 'origin'))
  );
}

function requireSuccess({ exitCode, stdout, stderr }: GitResult, failure: string): string {
  if (exitCode === 0) return stdout.toString();
  const rows = stderr.trim().split('\n');
  const reason = (rows.find((row) => /^(?:fatal|error): /.test(row)) ?? rows[0] ?? '').replace(
    /^(?:fatal|error): /,
    '',
  );
  throw new UserError(
    `${failure}: ${withoutPassword(reason) || `git ended with status ${exitCode}`}`,
    'Check the name with `git remote -v`, and that you have access to it.',
  );
}

export function withoutPassword(text: string): string {
  return text.replace(/(:\/\/)[^/\s]*@/g, '$1');
}
