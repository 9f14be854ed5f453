import type { Commit } from '../model/verdict.ts';
import { type FileDelta, readDeltas } from './changes/deltas.ts';
import { limitTo } from './quoting.ts';
import type { Repository } from './repository.ts';
import { git, tryGit } from './run.ts';
import { findCheckpointIds, findSquashedSubjects, parseSquashedTrailers, parseTrailers } from './trailers.ts';

export interface LoggedCommit extends Commit {
  /** For a merge, only the files that differ from every parent. */
  files: FileDelta[];
}

export type DatedCommit = Pick<Commit, 'id' | 'committed' | 'parents'>;

const FIELDS = ['%H', '%P', '%aN', '%aE', '%cN', '%cE', '%at', '%ct', '%s', '%B'];
/** Overrides the user's settings that would change the output. */
const PLAIN = ['--encoding=UTF-8', '--no-notes', '--no-color', '--no-show-signature', '--no-follow'];
const FORMAT = ['-z', ...PLAIN, `--format=${FIELDS.join('%x00')}`];
const RAW = ['--raw', '--root', '--no-abbrev', '--no-relative'];
const WITH_FILES = [...RAW, '-c'];

/**
 * With more paths than this, a history is walked with no limit on paths. That is quicker, because git tries each path
 * on each entry of each tree.
 */
export const MAX_WALKED_PATHS = 16;

/**
 * `logLatest` gives up at this many commits. They would have changed most files, so reading them would save no work.
 */
const MAX_LATEST_COMMITS = 500;

export async function readCommits(
  repository: Repository,
  ids: readonly string[],
  { withFiles = false } = {},
): Promise<LoggedCommit[]> {
  if (ids.length === 0) return [];
  return readLog(
    repository,
    ['--no-walk=unsorted', '--stdin', ...(withFiles ? [...WITH_FILES, '-M'] : [])],
    `${ids.join('\n')}\n`,
  );
}

/**
 * Lists the commits behind `tips` that touch the paths and are no older than `since`, children first. Commits that
 * touch other paths may be listed too. A commit's `parents` are its nearest ancestors that are also listed, or that are
 * older than `since`.
 */
export function logPathsSince(
  repository: Repository,
  tips: string[],
  paths: string[],
  since: number,
): Promise<LoggedCommit[]> {
  const walk = ['--full-history', '--parents', '--topo-order', maxAge(since)];
  const limit = limitTo(paths.length > MAX_WALKED_PATHS ? [''] : paths);
  return readLog(repository, [...walk, ...WITH_FILES, '--no-renames', ...tips, ...limit]);
}

/**
 * Reads the commits among `ids` that touch the paths. Commits that touch other paths may be read too. A rename is given
 * as a deletion and an addition.
 */
export async function readChangesTo(
  repository: Repository,
  ids: readonly string[],
  paths: string[],
): Promise<LoggedCommit[]> {
  if (ids.length === 0) return [];
  const args = ['--no-walk=unsorted', '--full-history', '--stdin', ...WITH_FILES, '--no-renames', ...limitTo(paths)];
  return readLog(repository, args, `${ids.join('\n')}\n`);
}

/**
 * Reads the few commits that `revisions` select, with their changes to all paths and no renames. Returns null when
 * there are too many, or when git has pruned a commit that `options` do not let it ignore.
 */
export async function logLatest(
  { root }: Repository,
  revisions: string[],
  options: string[],
): Promise<LoggedCommit[] | null> {
  const args = ['log', ...FORMAT, ...RAW, '--no-renames', `-${MAX_LATEST_COMMITS}`, ...options, '--stdin'];
  const { exitCode, stdout } = await tryGit(root, args, { input: `${revisions.join('\n')}\n`, isProbe: true });
  const commits = exitCode === 0 ? parseLog(stdout) : null;
  return commits && new Set(commits.map(({ id }) => id)).size < MAX_LATEST_COMMITS ? commits : null;
}

/** Lists exactly the commits that can be reached from `tips` without passing one that is older than `since`. */
export async function listAncestry({ root }: Repository, tips: string[], since: number): Promise<DatedCommit[]> {
  const args = ['rev-list', '--timestamp', '--parents', maxAge(since), '--stdin'];
  const output = await git(root, args, { input: `${tips.join('\n')}\n` });
  return (output.toString().match(/.+/g) ?? []).map((row) => {
    const [seconds, id = '', ...parents] = row.split(' ');
    return { id, committed: Number(seconds) * 1000, parents };
  });
}

export function maxAge(since: number): string {
  return `--max-age=${Math.max(0, Math.floor(since / 1000))}`;
}

/** Lists the commits that touch the paths, newest first, as `git log` would. */
export function logPaths(
  repository: Repository,
  revisions: string,
  paths: string[],
  options: string[] = [],
): Promise<LoggedCommit[]> {
  return readLog(repository, [...WITH_FILES, ...options, revisions, ...limitTo(paths)]);
}

/** Lists the commits, newest first, that added or removed a line with one of the texts in a file below `folder`. */
export function logChangesOfText(
  repository: Repository,
  revisions: string[],
  folder: string,
  texts: string[],
): Promise<LoggedCommit[]> {
  const pattern = texts.map((text) => text.replace(/[\\^$.*+?()[{|]/g, '\\$&')).join('|');
  const options = ['-M', '--full-history', '--no-textconv', `-G${pattern}`];
  return readLog(repository, [...WITH_FILES, ...options, ...revisions, ...limitTo([folder])]);
}

async function readLog({ root }: Repository, args: string[], input?: string): Promise<LoggedCommit[]> {
  return parseLog(await git(root, ['log', ...FORMAT, ...args], { input }));
}

function parseLog(output: Buffer): LoggedCommit[] {
  const fields = output.toString().split('\0');
  const commits: LoggedCommit[] = [];
  let index = 0;
  while (index + FIELDS.length <= fields.length) {
    if (!fields[index]?.trim()) {
      index++;
      continue;
    }
    const [
      id = '',
      parents = '',
      name = '',
      email = '',
      byName = '',
      byEmail = '',
      authored,
      committed,
      subject = '',
      message = '',
    ] = fields.slice(index, index + FIELDS.length);
    const { deltas, next } = readDeltas(fields, index + FIELDS.length);
    index = next;
    const trailers = parseTrailers(message);
    commits.push({
      id: id.trim(),
      parents: parents.split(' ').filter(Boolean),
      author: { name, email },
      committer: { name: byName, email: byEmail },
      authored: Number(authored) * 1000,
      committed: Number(committed) * 1000,
      subject,
      trailers,
      checkpoints: findCheckpointIds(message),
      squashed: trailers.length ? parseSquashedTrailers(message) : [],
      squashedSubjects: findSquashedSubjects(message),
      files: deltas,
    });
  }
  return commits;
}
