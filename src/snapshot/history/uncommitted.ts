import { findFormerName } from '../../attribution/similarity.ts';
import { NOT_ASCII } from '../../diff/line-table.ts';
import { blobIdOf, readBlobs } from '../../git/blobs.ts';
import { diffUncommitted, type FileDiff } from '../../git/changes/diff.ts';
import { type IndexEntry, listWorkingFiles } from '../../git/working-tree/files.ts';
import { type ChangeRef, type Uncommitted, uncommittedRef } from '../../model/change-ref.ts';
import { readWorkingFile, statIfThere } from '../../util/fs.ts';
import { pathWithin } from '../../util/paths.ts';
import { decodeText, splitLines, TOO_LARGE } from '../../util/text.ts';
import { findIndexEntries } from '../index-entries.ts';
import { findFiltered, loadTraits } from '../path-traits.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { type ChangeDiff, compareLines, decodeLines, describeDiff, placeRows, withoutLines } from './diffs.ts';
import { deletedTexts } from './line-origins.ts';

/** What is staged, or all that differs from HEAD on disk, untracked files included. */
export interface UncommittedScope {
  kind: 'index' | 'worktree';
  /** Only these files and folders. A rename from outside them is then an addition. */
  paths?: string[];
  /** Describes the files on disk as they will be described once they are staged. */
  asIfStaged?: boolean;
}

export interface UncommittedDiff extends ChangeDiff {
  /** The file as it is staged, or as it is on disk. */
  bytes: Buffer | null;
}

/** A staged change as git's patch shows it, with only the changed lines and without the text of its `ref`. */
export interface StagedPatch extends ChangeDiff {
  readWhole: () => Promise<UncommittedDiff>;
}

type Pending = Pick<FileDiff, 'status' | 'path' | 'oldPath' | 'oldBlob' | 'newBlob' | 'patch'>;

interface Details {
  /** What the index holds, if the changes are staged. */
  entries: Map<string, IndexEntry> | null;
  filtered: Set<string>;
}

/** Lists each change from HEAD, with the text that git would commit. */
export async function diffWithHead(snapshot: RepoSnapshot, scope: UncommittedScope): Promise<UncommittedDiff[]> {
  const files = await listPending(snapshot, scope);
  return readDiffs(snapshot, scope, files, loadDetails(snapshot, scope, files));
}

/** Lists the staged changes without reading any file whole, which is all that a recorded answer needs. */
export async function listStagedPatches(snapshot: RepoSnapshot, scope: UncommittedScope): Promise<StagedPatch[]> {
  const files = await listPending(snapshot, scope);
  const details = await loadDetails(snapshot, scope, files);
  const decode = (row: string): string => (NOT_ASCII.test(row) && decodeText(Buffer.from(row, 'latin1'))) || row;
  return files.map((file) => {
    const uncommitted = { kind: scope.kind, text: null, blob: file.newBlob, modified: timeOf(snapshot, file, details) };
    const diff = describeDiff(refOf(file, uncommitted), [], [], file.patch?.ranges ?? []);
    return {
      ...diff,
      before: placeRows(file.patch?.removed.map(decode), diff.removed),
      after: placeRows(file.patch?.added.map(decode), diff.added),
      binary: !file.patch?.ranges,
      readWhole: async () => (await readDiffs(snapshot, scope, [file], details))[0] as UncommittedDiff,
    };
  });
}

async function listPending(snapshot: RepoSnapshot, { kind, paths = [''] }: UncommittedScope): Promise<Pending[]> {
  const { repository } = snapshot;
  const isStaged = kind === 'index';
  const [diffs, untracked] = await Promise.all([
    diffUncommitted(repository, kind, paths),
    isStaged ? [] : listWorkingFiles(repository, paths, { untrackedOnly: true }).then((found) => [...found.keys()]),
  ]);
  const isWanted = (name: string): boolean => paths.some((path) => !path || pathWithin(path, name) !== null);
  const tracked = diffs.filter((diff) => isWanted(diff.path) && !(isStaged ? diff.isUnmerged : diff.isOnlyTouched));
  return isStaged ? tracked : withUntracked(snapshot, tracked, untracked.filter(isWanted));
}

async function loadDetails(snapshot: RepoSnapshot, { kind }: UncommittedScope, files: Pending[]): Promise<Details> {
  const names = files.map(({ path }) => path);
  // A report needs the attributes, which depend on the index too, so asking for both at once saves a process.
  const [entries = null] =
    kind === 'index' && names.length
      ? await Promise.all([findIndexEntries(snapshot, names), loadTraits(snapshot, names, { readsIndex: true })])
      : [];
  return { entries, filtered: await findFiltered(snapshot, names) };
}

async function readDiffs(
  snapshot: RepoSnapshot,
  { kind, asIfStaged = false }: UncommittedScope,
  files: Pending[],
  loading: Details | Promise<Details>,
): Promise<UncommittedDiff[]> {
  const { repository } = snapshot;
  const isStaged = kind === 'index';
  const names = files.flatMap(({ oldBlob, newBlob }) => [oldBlob ?? [], (isStaged && newBlob) || []].flat());
  const [blobs, details] = await Promise.all([readBlobs(repository, names), loading]);
  return files.map((file) => {
    const { status, path, oldBlob, newBlob, patch } = file;
    const old = blobs.get(oldBlob ?? '');
    const read = (): Buffer | undefined =>
      isStaged ? blobs.get(newBlob ?? '') : readWorkingFile(`${repository.root}/${path}`)?.bytes;
    // A submodule has no bytes, and counts as binary.
    const bytes = status === 'deleted' ? null : (read() ?? TOO_LARGE);
    const isConverted = !isStaged && bytes && patch?.ranges && blobIdOf(repository, bytes) !== patch.newBlob;
    const committed = details.filtered.has(path)
      ? TOO_LARGE
      : isConverted && bytes !== TOO_LARGE
        ? applyPatch(old, patch)
        : bytes;
    const text = committed && decodeText(committed);
    const uncommitted: Uncommitted = { kind, text: bytes && (text ?? ''), modified: timeOf(snapshot, file, details) };
    if (isStaged) uncommitted.blob = newBlob;
    if (asIfStaged)
      Object.assign(uncommitted, { kind: 'index', blob: bytes && (patch?.newBlob ?? blobIdOf(repository, bytes)) });
    const ref = refOf(file, uncommitted);
    const before = decodeLines(old);
    if (committed ? text === null : !old || !before) return { ...withoutLines(ref, true), bytes };
    return { ...compareLines(ref, before ?? [], splitLines(text ?? ''), patch?.ranges), bytes };
  });
}

function refOf({ status, path, oldPath, oldBlob }: Pending, uncommitted: Uncommitted): ChangeRef {
  return { ...uncommittedRef(path, oldBlob, uncommitted), oldPath, status };
}

/** Returns when the text of a change was saved, or null for a deleted file. */
function timeOf({ repository }: RepoSnapshot, { status, path }: Pending, { entries }: Details): number | null {
  if (status === 'deleted') return null;
  return entries?.get(path)?.modified ?? statIfThere(`${repository.root}/${path}`)?.mtimeMs ?? null;
}

/** Git's patch shows a file after its filters and its conversion of line endings, so applying it needs no rule for those. */
function applyPatch(old: Buffer | undefined, { ranges, added }: NonNullable<Pending['patch']>): Buffer {
  const before = splitLines(old?.toString('latin1') ?? '');
  const parts: string[][] = [];
  let [kept, taken] = [0, 0];
  for (const [oldStart, oldEnd, start, end] of ranges ?? []) {
    parts.push(before.slice(kept, oldStart), added.slice(taken, taken + end - start));
    [kept, taken] = [oldEnd, taken + end - start];
  }
  return Buffer.from([...parts.flat(), ...before.slice(kept), ''].join('\n'), 'latin1');
}

/** Git does not see a rename until both names are staged, so an untracked file is compared with those that are gone. */
async function withUntracked(snapshot: RepoSnapshot, tracked: Pending[], untracked: string[]): Promise<Pending[]> {
  const files = new Map(tracked.map((diff) => [diff.path, diff]));
  const names = untracked.filter((path) => !path.endsWith('/'));
  const mayBeRenamed = names.length > 0 && tracked.some(({ status }) => status === 'deleted');
  const deleted = new Map(mayBeRenamed ? await deletedTexts(snapshot) : []);
  for (const path of names) {
    const bytes = deleted.size && readWorkingFile(`${snapshot.repository.root}/${path}`)?.bytes;
    const former = files.get(path) ?? files.get((bytes && findFormerName(decodeText(bytes) ?? '', deleted)) || '');
    const { path: oldPath = path, oldBlob = null } = former ?? {};
    files.delete(oldPath);
    deleted.delete(oldPath);
    const status = !former ? 'added' : oldPath === path ? 'modified' : 'renamed';
    files.set(path, { status, path, oldPath, oldBlob, newBlob: null, patch: undefined });
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
