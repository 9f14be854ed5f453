import { UserError } from '../../util/errors.ts';
import { MAX_TEXT_BYTES } from '../../util/text.ts';
import { limitTo, splitAtNul, unquotePath } from '../quoting.ts';
import { type Repository, resolveCommit } from '../repository.ts';
import { askGit, type GitOptions, git, tryGit } from '../run.ts';
import { type FileDelta, readDeltas } from './deltas.ts';

/** Which lines git says changed, as indexes from 0. */
export interface ChangedLines {
  added: number[];
  removed: number[];
  /** An added line ends in CRLF, after git's own conversion. */
  addsCrlf: boolean;
}

export interface FileDiff extends FileDelta {
  /** Null when git shows no lines: the file is binary, or its content is the same. */
  lines: ChangedLines | null;
  /** Git lists a file on disk whose time alone has changed. */
  isOnlyTouched: boolean;
}

export interface Range {
  /** Null when the range starts at the very beginning. */
  base: string | null;
  end: string;
}

const RAW = ['-z', '--raw', '-M', '--no-abbrev'];
const FORMAT = [...RAW, '--patch', '-U0', '--no-ext-diff', '--no-textconv'];
/** Git then calls a larger file binary, instead of printing its lines. */
const SMALL_FILES_ONLY = { config: [`core.bigFileThreshold=${MAX_TEXT_BYTES}`] };
// `git add -N` files are not part of the next commit.
const STAGED = ['--cached', '--ita-invisible-in-index'];

/** From HEAD to the index, which inside a hook is the one about to be committed, or to the tracked files on disk. */
export async function diffUncommitted(repository: Repository, to: 'index' | 'worktree'): Promise<FileDiff[]> {
  const side = to === 'index' ? STAGED : ['--ignore-submodules=dirty'];
  return parseDiff(await diffIndex(repository, [...FORMAT, ...side], SMALL_FILES_ONLY));
}

/** Those of the tracked files that differ from HEAD, once git's filters have run. */
export async function findModified(repository: Repository, paths: string[]): Promise<Set<string>> {
  const diffs = paths.length ? parseDiff(await diffIndex(repository, FORMAT, SMALL_FILES_ONLY, paths)) : [];
  return new Set(diffs.filter((diff) => !diff.isOnlyTouched).map((diff) => diff.path));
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
    ['diff-index', ...flags, repository.head ?? (await emptyTree(repository)), ...limitTo(paths)],
    options,
  );
}

export async function diffRange(repository: Repository, { base, end }: Range): Promise<FileDiff[]> {
  return parseDiff(
    await git(
      repository.root,
      ['diff-tree', '-r', ...FORMAT, base ?? (await emptyTree(repository)), end, '--'],
      SMALL_FILES_ONLY,
    ),
  );
}

/** `A..B` and `A...B` both run from the merge base to B, as a pull request does. A lone commit is that commit. */
export async function resolveRange(repository: Repository, range: string): Promise<Range> {
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? [];
  if (from === undefined) {
    const end = await resolveCommit(repository, range);
    return { base: await askGit(repository.root, ['rev-parse', '--verify', '--quiet', `${end}^`]), end };
  }
  const [start, end] = await Promise.all([
    resolveCommit(repository, from || 'HEAD'),
    resolveCommit(repository, to || 'HEAD'),
  ]);
  const base = await askGit(repository.root, ['merge-base', start, end]);
  if (base) return { base, end };
  const hint = repository.shallow
    ? 'This clone is shallow: run `git fetch --unshallow`.'
    : 'Name two commits that share history.';
  throw new UserError(`the two ends of '${range}' have no common ancestor`, hint);
}

async function emptyTree({ root }: Repository): Promise<string> {
  return (await git(root, ['hash-object', '-t', 'tree', '--stdin'], { input: '' })).toString().trim();
}

function parseDiff(output: Buffer): FileDiff[] {
  const border = output.indexOf('\0\0');
  const { deltas } = readDeltas(output.toString('utf8', 0, border < 0 ? undefined : border).split('\0'), 0);
  const patches = parsePatches(border < 0 ? '' : output.toString('latin1', border + 2));
  return deltas.map((delta) => ({
    ...delta,
    lines: patches.get(delta.path) ?? null,
    isOnlyTouched: delta.status === 'modified' && !delta.changesMode && !patches.has(delta.path),
  }));
}

/** Null for a file that git takes to be binary. */
function parsePatches(text: string): Map<string, ChangedLines | null> {
  const patches = new Map<string, ChangedLines | null>();
  let names = '';
  let lines: ChangedLines = { added: [], removed: [], addsCrlf: false };
  let isInHunk = false;
  let oldIndex = 0;
  let newIndex = 0;
  for (const row of text.split('\n')) {
    if (row.startsWith('diff --git ')) [names, isInHunk] = [row.slice(11), false];
    // Unless the file was renamed, the header's two names are the same length.
    else if (row.startsWith('Binary files '))
      patches.set(unquotePath(names.slice((names.length + 1) / 2)).slice(2), null);
    else if (row.startsWith('@@ ')) {
      const [, oldStart, newStart] = /^@@ -(\d+)\S* \+(\d+)/.exec(row) ?? [];
      [oldIndex, newIndex, isInHunk] = [Number(oldStart) - 1, Number(newStart) - 1, true];
    } else if (!isInHunk) {
      if (!/^(?:---|\+\+\+) "?[ab]\//.test(row)) continue;
      const path = unquotePath(row.slice(4).replace(/\t$/, '')).slice(2);
      // A file that becomes a link has two patches.
      lines = patches.get(path) ?? { added: [], removed: [], addsCrlf: false };
      patches.set(path, lines);
    } else if (row.startsWith('+')) {
      lines.added.push(newIndex++);
      lines.addsCrlf ||= row.endsWith('\r');
    } else if (row.startsWith('-')) lines.removed.push(oldIndex++);
    else if (row.startsWith(' ')) [oldIndex, newIndex] = [oldIndex + 1, newIndex + 1];
  }
  return patches;
}
