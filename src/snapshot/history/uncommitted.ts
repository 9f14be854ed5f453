import { findFormerName } from '../../attribution/similarity.ts';
import { blobIdOf, readBlobs } from '../../git/blobs.ts';
import { diffUncommitted, type FileDiff } from '../../git/changes/diff.ts';
import { listWorkingFiles, readStagedTimes } from '../../git/working-tree/files.ts';
import { type Uncommitted, uncommittedRef } from '../../model/change-ref.ts';
import { readWorkingFile, statIfThere } from '../../util/fs.ts';
import { pathWithin } from '../../util/paths.ts';
import { decodeText, splitLines, TOO_LARGE } from '../../util/text.ts';
import { findFiltered } from '../path-traits.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { type ChangeDiff, compareLines, decodeLines, withoutLines } from './diffs.ts';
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

type Pending = Pick<FileDiff, 'status' | 'path' | 'oldPath' | 'oldBlob' | 'newBlob' | 'patch'>;

/** Lists each change from HEAD, with the text that git would commit. */
export async function diffWithHead(
  snapshot: RepoSnapshot,
  { kind, paths = [''], asIfStaged = false }: UncommittedScope,
): Promise<UncommittedDiff[]> {
  const { repository } = snapshot;
  const isStaged = kind === 'index';
  const [diffs, untracked] = await Promise.all([
    diffUncommitted(repository, kind, paths),
    isStaged ? [] : listWorkingFiles(repository, paths, { untrackedOnly: true }).then((found) => [...found.keys()]),
  ]);
  const isWanted = (name: string): boolean => paths.some((path) => !path || pathWithin(path, name) !== null);
  const tracked = diffs.filter((diff) => isWanted(diff.path) && !(isStaged ? diff.isUnmerged : diff.isOnlyTouched));
  const files = isStaged ? tracked : await withUntracked(snapshot, tracked, untracked.filter(isWanted));
  if (files.length === 0) return [];
  const names = files.map(({ path }) => path);
  const [blobs, times, filtered] = await Promise.all([
    readBlobs(
      repository,
      files.flatMap(({ oldBlob, newBlob }) => [oldBlob ?? [], (isStaged && newBlob) || []].flat()),
    ),
    isStaged ? readStagedTimes(repository, names) : null,
    findFiltered(snapshot, names),
  ]);
  return files.map(({ status, path, oldPath, oldBlob, newBlob, patch }) => {
    const [file, old] = [`${repository.root}/${path}`, blobs.get(oldBlob ?? '')];
    const read = (): Buffer | undefined => (isStaged ? blobs.get(newBlob ?? '') : readWorkingFile(file)?.bytes);
    // A submodule has no bytes, and counts as binary.
    const bytes = status === 'deleted' ? null : (read() ?? TOO_LARGE);
    const isConverted = !isStaged && bytes && patch?.ranges && blobIdOf(repository, bytes) !== patch.newBlob;
    const committed = filtered.has(path)
      ? TOO_LARGE
      : isConverted && bytes !== TOO_LARGE
        ? applyPatch(old, patch)
        : bytes;
    const text = committed && decodeText(committed);
    const modified = bytes && (times?.get(path) ?? statIfThere(file)?.mtimeMs ?? null);
    const uncommitted: Uncommitted = { kind, text: bytes && (text ?? ''), modified };
    if (isStaged) uncommitted.blob = newBlob;
    if (asIfStaged)
      Object.assign(uncommitted, { kind: 'index', blob: bytes && (patch?.newBlob ?? blobIdOf(repository, bytes)) });
    const ref = { ...uncommittedRef(path, oldBlob, uncommitted), oldPath, status };
    const before = decodeLines(old);
    if (committed ? text === null : !old || !before) return { ...withoutLines(ref, true), bytes };
    return { ...compareLines(ref, before ?? [], splitLines(text ?? ''), patch?.ranges), bytes };
  });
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
