import type { ChangeRef } from '../../model/change-ref.ts';
import { chunks, groupBy, unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { limitTo, splitAtNul } from '../quoting.ts';
import { FETCH_HISTORY, type Repository, resolveCommit } from '../repository.ts';
import { askGit, type GitOptions, git, tryGit } from '../run.ts';
import { type FileDelta, readDeltas } from './deltas.ts';
import { PATCH_FORMAT, type Patch, parsePatches, SMALL_FILES_ONLY } from './patches.ts';

export interface FileDiff extends FileDelta {
  /** Undefined where git has no single patch, as for a file that becomes a link. */
  patch: Patch | undefined;
  /** Only the file's modification time has changed, which is enough for git to list it. */
  isOnlyTouched: boolean;
}

export interface Range {
  /** Null when the range starts at the very beginning. */
  base: string | null;
  end: string;
}

const RAW = ['-z', '--raw', '-M', '--no-abbrev'];
const COMMITS_AT_ONCE = 500;
// `git add -N` files are not part of the next commit.
const STAGED = ['--cached', '--ita-invisible-in-index'];

/**
 * Diffs HEAD with the index or with the tracked files on disk. Inside a hook, the index is the one about to be
 * committed.
 */
export async function diffUncommitted(
  repository: Repository,
  to: 'index' | 'worktree',
  paths: string[] = [],
): Promise<FileDiff[]> {
  const side = to === 'index' ? STAGED : ['--ignore-submodules=dirty'];
  return parseDiff(
    await diffIndex(repository, [...RAW, ...PATCH_FORMAT, ...side], { config: SMALL_FILES_ONLY }, paths),
  );
}

/**
 * Reads git's patch for each of these changes, in their order. There is none for a merge, or for what is not committed.
 */
export async function readPatches({ root }: Repository, refs: readonly ChangeRef[]): Promise<(Patch | undefined)[]> {
  const paths = limitTo(unique(refs.flatMap(({ path, oldPath }) => [path, oldPath])));
  const byBlobs = new Map<string, Patch>();
  for (const commits of chunks(unique(refs.flatMap(({ commit }) => commit ?? [])), COMMITS_AT_ONCE)) {
    const options = { input: `${commits.join('\n')}\n`, config: SMALL_FILES_ONLY };
    const output = await git(root, ['diff-tree', '--stdin', '-r', '--root', ...PATCH_FORMAT, ...paths], options);
    for (const patch of parsePatches(output)) byBlobs.set(`${patch.oldBlob} ${patch.newBlob}`, patch);
  }
  return refs.map(({ before, after, isMerge }) => (isMerge ? undefined : byBlobs.get(`${before} ${after}`)));
}

/** The tracked files on disk that may differ from HEAD. */
export async function listChangedOnDisk(repository: Repository): Promise<FileDelta[]> {
  const output = await diffIndex(repository, [...RAW, '--ignore-submodules']);
  return readDeltas(output.toString().split('\0'), 0).deltas;
}

/** The files that differ between a commit and HEAD. Null when that commit is gone. */
export async function listChangedSince({ root }: Repository, commit: string): Promise<string[] | null> {
  const { exitCode, stdout } = await tryGit(root, ['diff-tree', '-r', '-z', '--name-only', commit, 'HEAD', '--']);
  return exitCode === 0 ? splitAtNul(stdout) : null;
}

async function diffIndex(
  repository: Repository,
  flags: string[],
  options?: GitOptions,
  paths: string[] = [],
): Promise<Buffer> {
  return git(
    repository.root,
    ['diff-index', ...flags, repository.head ?? (await findEmptyTree(repository)), ...limitTo(paths)],
    options,
  );
}

export async function diffRange(repository: Repository, { base, end }: Range): Promise<FileDiff[]> {
  const args = ['diff-tree', '-r', ...RAW, ...PATCH_FORMAT, base ?? (await findEmptyTree(repository)), end, '--'];
  return parseDiff(await git(repository.root, args, { config: SMALL_FILES_ONLY }));
}

/** `A..B` and `A...B` both run from the merge base to B, as a pull request does. A lone commit is that commit. */
export async function resolveRange(repository: Repository, range: string): Promise<Range> {
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? [];
  if (from === undefined) {
    const end = await resolveCommit(repository, range);
    const base = await askGit(repository.root, ['rev-parse', '--verify', '--quiet', `${end}^`]);
    // Without its parent, a commit would seem to add every file.
    if (!base && repository.shallow && (await namesParent(repository, end)))
      throw new UserError(`this clone is shallow, and the history before '${range}' is missing`, FETCH_HISTORY);
    return { base, end };
  }
  const [start, end] = await Promise.all([
    resolveCommit(repository, from || 'HEAD'),
    resolveCommit(repository, to || 'HEAD'),
  ]);
  const base = await askGit(repository.root, ['merge-base', start, end]);
  if (base) return { base, end };
  const hint = repository.shallow
    ? `This clone is shallow, so the history that they share may be missing. ${FETCH_HISTORY}`
    : 'Name two commits that share history.';
  throw new UserError(`the two ends of '${range}' have no common ancestor`, hint);
}

async function namesParent({ root }: Repository, commit: string): Promise<boolean> {
  return /^tree \w+\nparent /.test((await git(root, ['cat-file', 'commit', commit])).toString());
}

async function findEmptyTree({ root }: Repository): Promise<string> {
  return (await git(root, ['hash-object', '-t', 'tree', '--stdin'], { input: '' })).toString().trim();
}

function parseDiff(output: Buffer): FileDiff[] {
  const border = output.indexOf('\0\0');
  const { deltas } = readDeltas(output.toString('utf8', 0, border < 0 ? undefined : border).split('\0'), 0);
  const patches = groupBy(border < 0 ? [] : parsePatches(output.subarray(border + 2)), ({ path }) => path);
  return deltas.map((delta) => {
    const [patch, second] = patches.get(delta.path) ?? [];
    const isOnlyTouched = delta.status === 'modified' && !delta.changesMode && !patch;
    return { ...delta, patch: second ? undefined : patch, isOnlyTouched };
  });
}
