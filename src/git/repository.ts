import { existsSync } from 'node:fs';
import path from 'node:path';
import { getOrInsert } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { realPath } from '../util/fs.ts';
import { canonicalPath } from '../util/paths.ts';
import { splitLines } from '../util/text.ts';
import { askGit, git, tryGit } from './run.ts';

export interface Repository {
  /** The top of this working tree, or the git folder of a bare repository. Canonical, links resolved. */
  root: string;
  bare: boolean;
  shallow: boolean;
  hasReplaceRefs: boolean;
  /** The ids of cc-blame's refs and git-ai's notes (`team`), and those of the local branches, one to a line. */
  refIds: { team: string; branches: string };
  gitFolder: string;
  /** The git folder that all worktrees share. */
  commonFolder: string;
  /** Null before the first commit. */
  head: string | null;
}

/** Every value of each git setting, by lower-case key, in the order git read them. */
export type GitConfig = Map<string, string[]>;

/** How a shallow clone gets its history. Such a clone also follows only one branch, as a rule. */
export const FETCH_HISTORY =
  "Run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, or in CI fetch with a depth of 0.";

/**
 * Every question asks for these properties, so they share one process. A glob prints an id for each ref, and a boolean
 * marks the end of that list.
 */
const PROPERTIES = [
  ...['--glob=refs/replace/*', '--is-bare-repository'],
  ...['--glob=refs/cc-blame/*', '--glob=refs/notes/ai*', '--is-shallow-repository'],
  ...['--branches', '--is-inside-git-dir'],
  ...['--absolute-git-dir', '--git-common-dir'],
];

/** The repository that `folder` lies in, if any. */
export async function findRepository(folder: string, detached = false): Promise<Repository | null> {
  const args = ['rev-parse', ...PROPERTIES, '--show-cdup', '--verify', '--quiet', 'HEAD'];
  const { exitCode, stdout, stderr } = await tryGit(folder, args, { detached, isProbe: true });
  if (stderr.includes('safe.directory')) {
    throw new UserError(stderr.split('\n')[0] ?? '', 'If you trust the repository, add it to git’s safe.directory.');
  }
  if (exitCode > 1) return null;
  const [, replaceRefs, bare, teamRefs = '', shallow, branches = '', others = ''] =
    /^(.*?)(true|false)\n(.*?)(true|false)\n(.*?)(?:true|false)\n(.*)\n$/s.exec(stdout.toString()) ?? [];
  const rows = others.split('\n');
  // A folder's name may hold line breaks, and then takes several rows.
  const takeFolder = (): string => {
    const joined = (count: number): string => rows.slice(0, count).join('\n');
    const last = rows.findIndex((_, index) => existsSync(path.resolve(folder, joined(index + 1), 'HEAD')));
    return rows.splice(0, Math.max(last, 0) + 1).join('\n');
  };
  const [gitFolder, commonFolder, ...rest] = [takeFolder(), takeFolder(), ...rows];
  if (!gitFolder || !commonFolder) return null;
  const head = exitCode === 0 ? (rest.pop() ?? null) : null;
  const here = realPath(folder);
  const top = rest[0] === undefined ? realPath(gitFolder) : path.resolve(here, rest[0]);
  return {
    root: canonicalPath(top),
    bare: bare === 'true' || rest[0] === undefined,
    shallow: shallow === 'true',
    hasReplaceRefs: Boolean(replaceRefs),
    refIds: { team: teamRefs, branches },
    gitFolder: realPath(gitFolder),
    commonFolder: canonicalPath(path.resolve(here, commonFolder)),
    head,
  };
}

/** The settings in force in `folder`, which need not be a repository. */
export async function readConfig(folder: string): Promise<GitConfig> {
  const config: GitConfig = new Map();
  for (const record of ((await askGit(folder, ['config', '--list', '-z'])) ?? '').split('\0')) {
    const [key = '', ...value] = record.split('\n');
    if (key) getOrInsert(config, key.toLowerCase(), () => []).push(value.length ? value.join('\n') : 'true');
  }
  return config;
}

/** Whether a setting that is on by default has been turned off. */
export function isOff(config: GitConfig, key: string): boolean {
  return /^(?:false|no|off|0)$/i.test(config.get(key)?.at(-1) ?? '');
}

export function isPartialClone(config: GitConfig): boolean {
  return [...config.keys()].some((key) => /^(?:remote\..*\.promisor|extensions\.partialclone)$/.test(key));
}

/** The full id of the commit that `revision` names. */
export async function resolveCommit(repository: Repository, revision: string): Promise<string> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`];
  const commit = await askGit(repository.root, args, { isProbe: true });
  if (commit && /^[0-9a-f]+$/.test(commit)) return commit;
  throw new UserError(
    `'${revision}' is not a commit in this repository`,
    repository.shallow
      ? `This clone is shallow, so the commit may be in the history that is missing. ${FETCH_HISTORY}`
      : 'Check the name with `git log --oneline --all`.',
  );
}

/** Returns the full id of the commit that each of `ids` names, or null where this clone has no such commit. */
export async function lookUpCommits({ root }: Repository, ids: readonly string[]): Promise<(string | null)[]> {
  if (ids.length === 0) return [];
  const input = ids.map((id) => `${id}^{commit}\n`).join('');
  const output = await git(root, ['cat-file', '--batch-check=%(objectname)', '--buffer'], { input, isProbe: true });
  return splitLines(output.toString()).map((answer) => (/^[0-9a-f]+$/.test(answer) ? answer : null));
}
