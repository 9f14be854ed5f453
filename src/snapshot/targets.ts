import fs from 'node:fs';
import path from 'node:path';
import { readBlobs } from '../git/blobs.ts';
import { logPaths } from '../git/log.ts';
import { listTree, listWorkingFiles } from '../git/working-tree/files.ts';
import { findIgnored } from '../git/working-tree/ignored.ts';
import { type ChangeRef, type Uncommitted, uncommittedRef } from '../model/change-ref.ts';
import { editedPathsUnder, editsAt } from '../store/edits.ts';
import { UserError } from '../util/errors.ts';
import { readWorkingFile, realPath, statIfThere } from '../util/fs.ts';
import { canonicalPath, pathWithin } from '../util/paths.ts';
import { decodeText, isText, TOO_LARGE } from '../util/text.ts';
import { resolveFolders } from './evidence/recorded-paths.ts';
import { spellAsGitDoes } from './folding.ts';
import { findFiltered } from './path-traits.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from './snapshot.ts';

/** A file to answer for. */
export interface Target {
  /** The path is relative to the repository's root, or absolute for a file outside it. */
  path: string;
  /** Null for a deleted file. */
  bytes: Buffer | null;
  /** A filter hides its text from git. Its bytes are then TOO_LARGE, so that it is judged as a whole. */
  filtered?: true;
  /** Set for a file on disk. */
  modified: number | null;
  /** The commit that the file is read from, or null for the working tree. */
  commit: string | null;
  /** False when git has never known the file: it is outside the repository, or ignored and gone. */
  mayBeInGit: boolean;
  /** The folder in which the file was found, or null if the file itself was named. */
  folder: string | null;
  /** `bytes` were given in place of the file's bytes on disk. */
  isUnsaved?: boolean;
  /** `bytes` come from git's index. */
  isStaged?: boolean;
  /** In a commit: only the lines at these indexes are wanted, and not who touched the file last. */
  indexes?: number[];
}

export type TextTarget = Target & { bytes: Buffer };

/** Reads the file at the absolute path `file` as a target that is called `name`. */
export function readTarget(file: string, name: string): Target {
  const { bytes = null, modified = null } = readWorkingFile(file) ?? {};
  return { path: name, bytes, modified, commit: null, mayBeInGit: true, folder: null };
}

/** Reads a file of the working tree. Returns null when the file is gone, or is not text. */
export function readTextTarget({ repository }: RepoSnapshot, name: string): TextTarget | null {
  const { bytes, ...target } = readTarget(`${repository.root}/${name}`, name);
  return bytes && isText(bytes) ? { ...target, bytes } : null;
}

/** Describes the change from the blob `before` to the target's bytes. */
export function refOfTarget(
  { path, bytes, modified }: Target,
  before: string | null,
  kind: Uncommitted['kind'] = 'worktree',
): ChangeRef {
  return uncommittedRef(path, before, { kind, text: bytes && (decodeText(bytes) ?? ''), modified });
}

/** Returns the absolute path that an argument names, with the links among its folders resolved. */
export function absolutePath(argument: string, from: string): string {
  const file = resolveFolders(canonicalPath(path.resolve(from, argument)));
  const isLinkToFolder =
    statIfThere(file)?.isSymbolicLink() && fs.statSync(file, { throwIfNoEntry: false })?.isDirectory();
  return isLinkToFolder ? realPath(file) : file;
}

/** Finds the files that absolute `paths` stand for, in the working tree or in `commit`, each once and in order. */
export async function findTargets(snapshot: Snapshot, asked: string[], commit: string | null): Promise<Target[]> {
  const paths = isInRepository(snapshot) ? await spellAsGitDoes(snapshot, asked, commit) : asked;
  const root = snapshot.repository?.root;
  const inside = paths.flatMap((file) => (root === undefined ? [] : (pathWithin(root, file) ?? [])));
  const found = isInRepository(snapshot)
    ? await (commit ? findInCommit(snapshot, inside, commit) : findOnDisk(snapshot, inside))
    : new Map<string, Target[]>();
  const targets: Target[] = [];
  for (const file of paths) {
    const name = root === undefined ? null : pathWithin(root, file);
    const known = (name === null ? undefined : found.get(name)) ?? (await findUnlisted(snapshot, file, name, commit));
    for (const target of known) targets.push(target);
  }
  const distinct = new Map(targets.map((target) => [target.path, target]));
  const filtered = await findFiltered(snapshot, [...distinct.keys()]);
  return [...distinct.values()].map((target) =>
    filtered.has(target.path) ? { ...target, bytes: target.bytes && TOO_LARGE, filtered: true } : target,
  );
}

async function findInCommit(
  { repository }: RepoSnapshot,
  names: string[],
  commit: string,
): Promise<Map<string, Target[]>> {
  const blobs = await readBlobs(
    repository,
    names.map((name) => `${commit}:${name}`),
  );
  const folders = names.filter((name) => !blobs.has(`${commit}:${name}`));
  const files = folders.length ? [...(await listTree(repository, commit)).keys()] : [];
  const members = new Map(folders.map((folder) => [folder, files.filter((file) => pathWithin(folder, file))]));
  const more = await readBlobs(
    repository,
    [...members.values()].flat().map((name) => `${commit}:${name}`),
  );
  const target = (name: string, folder: string | null): Target => {
    const bytes = blobs.get(`${commit}:${name}`) ?? more.get(`${commit}:${name}`) ?? null;
    return { path: name, bytes, modified: null, commit, mayBeInGit: true, folder };
  };
  const lists = names.map((name): [string, Target[]] => [
    name,
    members.get(name)?.map((file) => target(file, name)) ?? [target(name, null)],
  ]);
  return new Map(lists.filter(([, list]) => list.length));
}

async function findOnDisk(snapshot: RepoSnapshot, names: string[]): Promise<Map<string, Target[]>> {
  const { root, head } = snapshot.repository;
  const read = (name: string): Target => readTarget(`${root}/${name}`, name);
  const found = new Map(names.map((name) => [name, [read(name)]]));
  const others = names.filter((name) => !found.get(name)?.[0]?.bytes);
  const listed = others.length
    ? [...(await listWorkingFiles(snapshot.repository, others))].sort(([a], [b]) => (a < b ? -1 : 1))
    : [];
  const sparse = listed
    .filter(([name, presence]) => presence === 'outside the sparse checkout' && !statIfThere(`${root}/${name}`))
    .map(([name]) => name);
  const fromHead = head && sparse.length ? await findInCommit(snapshot, sparse, head) : undefined;
  for (const name of others) {
    const members = listed
      .map(([file]) => file)
      // Submodules and nested repositories answer for themselves.
      .filter((file) => pathWithin(name, file) !== null && !statIfThere(`${root}/${file}`)?.isDirectory())
      .map((file) => ({ ...(fromHead?.get(file)?.[0] ?? read(file)), folder: file === name ? null : name }));
    if (members.length) found.set(name, members);
    else found.delete(name);
  }
  return found;
}

/** Finds the targets for a path that git does not list: deleted, ignored, or outside the repository. */
async function findUnlisted(
  snapshot: Snapshot,
  file: string,
  name: string | null,
  commit: string | null,
): Promise<Target[]> {
  const tip = commit ?? snapshot.repository?.head;
  const isFolder = !commit && statIfThere(file)?.isDirectory();
  if (isInRepository(snapshot) && name && tip && !isFolder) {
    const [last] = await logPaths(snapshot.repository, tip, [name], ['-1', '--no-renames']);
    const gone = (last?.files ?? []).map((delta) => ({ path: delta.path, folder: delta.path === name ? null : name }));
    if (gone.length) return gone.map((one) => ({ ...one, bytes: null, modified: null, commit, mayBeInGit: true }));
  }
  if (commit)
    throw new UserError(
      `no such path '${name ?? file}' in ${commit.slice(0, 7)}`,
      'Check the name with `git ls-tree -r` of that revision.',
    );

  const edited = isFolder ? editedPathsUnder(snapshot.store, file).filter((one) => statIfThere(one)?.isFile()) : [file];
  const targets = edited.map((one): Target => {
    const real = statIfThere(one)?.isSymbolicLink() && fs.existsSync(one) ? realPath(one) : one;
    const path = (snapshot.repository && pathWithin(snapshot.repository.root, one)) || one;
    return { ...readTarget(real, path), mayBeInGit: false, folder: isFolder ? (name ?? file) : null };
  });
  if (isFolder || targets[0]?.bytes || editsAt(snapshot.store, [file], { failedToo: true }).length) return targets;
  throw new UserError(
    `no such file or folder: ${name ?? file}`,
    /:\d+(?:[-,]\d+)?$/.test(file)
      ? 'For a line, run `cc-blame why FILE:LINE`, or give -L.'
      : 'Check the spelling, or see `cc-blame --help` for the commands. For a file of another branch, add --rev.',
  );
}

/** Whether the file is in none of git's history and never will be. */
export async function isUnversioned({ repository }: Snapshot, target: Target): Promise<boolean> {
  if (!repository || !target.mayBeInGit || target.path.startsWith('.git/')) return true;
  return (await findIgnored(repository.root, [target.path])).size > 0;
}
