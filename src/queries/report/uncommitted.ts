import { findFormerName } from '../../attribution/similarity.ts';
import { changedLines } from '../../diff/changed-lines.ts';
import { PLAIN_BLAME } from '../../git/blame/blame.ts';
import { readBlobs } from '../../git/blobs.ts';
import { diffUncommitted, type FileDiff } from '../../git/changes/diff.ts';
import { listWorkingFiles, readMergeHeads, readStagedTimes } from '../../git/working-tree/files.ts';
import type { ChangeRef, Uncommitted } from '../../model/change-ref.ts';
import { attributeChanges } from '../../pipeline/attribute-changes.ts';
import { blameLine } from '../../pipeline/blame-files.ts';
import { deletedTexts, type TracedLine, traceLines } from '../../pipeline/line-origins.ts';
import { readChangeTexts } from '../../snapshot/history/change-loader.ts';
import { tipsOf } from '../../snapshot/history/file-log.ts';
import { traitsOf } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { unique } from '../../util/collections.ts';
import { readWorkingFile, statIfThere } from '../../util/fs.ts';
import { decodeText, isText, splitLines } from '../../util/text.ts';
import type { Report, ReportedFile } from './files.ts';

interface Pending extends FileDiff {
  bytes: Buffer | null;
  modified: number | null;
}

/** What is staged, or all that differs from HEAD on disk, untracked files included. */
export async function reportUncommitted(snapshot: RepoSnapshot, scope: 'staged' | 'worktree'): Promise<Report> {
  const pending = await (scope === 'staged' ? findStaged(snapshot) : findOnDisk(snapshot));
  const traits = await traitsOf(
    snapshot,
    pending.map((file) => file.path),
  );
  const isMerging = readMergeHeads(snapshot.repository).length > 0;
  const files = await Promise.all(
    pending.map(async (file) => {
      const ref = { ...refOf(file, scope, traits(file.path).filtered), added: file.lines?.added };
      return {
        file,
        ref,
        merged: isMerging && ref.uncommitted?.text ? await traceMerged(snapshot, file) : new Map<number, TracedLine>(),
      };
    }),
  );
  const asked = files.map(({ ref, merged }) => unique([ref, ...[...merged.values()].map((line) => line.ref)]));
  const [verdictsOf, textsOf] = await Promise.all([
    attributeChanges(snapshot, tipsOf(snapshot, null), asked),
    // The old text is needed for removed lines, and where git has shown no lines.
    readChangeTexts(
      snapshot.repository,
      files.filter(({ file }) => file.lines?.removed.length !== 0),
    ),
  ]);

  const reported = files.map(({ file, ref, merged }): ReportedFile => {
    const change = verdictsOf(ref);
    const { before, after } = textsOf({ ref });
    const { generated, filtered } = traits(file.path);
    const binary = filtered || (file.bytes ? !isText(file.bytes) : !file.lines && !before && file.oldBlob !== null);
    const { added, removed } = binary ? { added: [], removed: [] } : (file.lines ?? changedLines(before, after));
    const [old, texts] = [splitLines(before), splitLines(after)];
    const lines = added
      .filter((index) => index < texts.length)
      .map((index) =>
        blameLine({ ref, originIndex: index, ...merged.get(index), index, text: texts[index] ?? '' }, verdictsOf),
      );
    const { path, oldPath, status } = file;
    return {
      path,
      oldPath,
      status,
      binary,
      generated,
      filtered,
      lines,
      removed: removed.map((index) => change.removed(index)),
      removedLines: removed.map((index) => ({ number: index + 1, text: old[index] ?? '' })),
      newText: texts,
      lastTouched: change.last(),
    };
  });
  return { scope, range: null, files: reported };
}

/** Each change from HEAD to the files on disk. */
export async function changesOnDisk(snapshot: RepoSnapshot): Promise<ChangeRef[]> {
  const pending = await findOnDisk(snapshot);
  const traits = await traitsOf(
    snapshot,
    pending.map((file) => file.path),
  );
  return pending.map((file) => refOf(file, 'worktree', traits(file.path).filtered));
}

function refOf(file: Pending, scope: 'staged' | 'worktree', isFiltered: boolean): ChangeRef {
  const { path, oldPath, oldBlob, newBlob, bytes, modified } = file;
  const text = bytes && (isFiltered ? '' : textOf(file, bytes));
  const uncommitted: Uncommitted =
    scope === 'staged' ? { kind: 'index', text, modified, blob: newBlob } : { kind: 'worktree', text, modified };
  return { commit: null, path, oldPath, before: oldBlob, after: null, uncommitted };
}

async function findStaged({ repository }: RepoSnapshot): Promise<Pending[]> {
  const diffs = (await diffUncommitted(repository, 'index')).filter((diff) => !diff.isUnmerged);
  if (diffs.length === 0) return [];
  const paths = diffs.map((diff) => diff.path);
  const ids = diffs.flatMap((diff) => diff.newBlob ?? []);
  const [times, blobs] = await Promise.all([readStagedTimes(repository, paths), readBlobs(repository, ids)]);
  return diffs.map((diff) => {
    // A submodule has no blob, and counts as binary.
    const bytes = diff.status === 'deleted' ? null : (blobs.get(diff.newBlob ?? '') ?? Buffer.alloc(1));
    return {
      ...diff,
      bytes,
      modified: bytes && (times.get(diff.path) ?? statIfThere(`${repository.root}/${diff.path}`)?.mtimeMs ?? null),
    };
  });
}

async function findOnDisk(snapshot: RepoSnapshot): Promise<Pending[]> {
  const { repository } = snapshot;
  const [diffs, untracked] = await Promise.all([
    diffUncommitted(repository, 'worktree'),
    listWorkingFiles(repository, [''], { untrackedOnly: true }),
  ]);
  const read = (diff: FileDiff): Pending => {
    const file =
      diff.status === 'deleted'
        ? null
        : (readWorkingFile(`${repository.root}/${diff.path}`) ?? { bytes: Buffer.alloc(1), modified: null });
    return { ...diff, bytes: file?.bytes ?? null, modified: file?.modified ?? null };
  };
  const files = new Map(diffs.filter((diff) => !diff.isOnlyTouched).map((diff) => [diff.path, read(diff)]));

  const newNames = [...untracked.keys()].filter((path) => !path.endsWith('/'));
  const deleted = new Map(
    newNames.length && diffs.some((diff) => diff.status === 'deleted') ? await deletedTexts(snapshot) : [],
  );
  for (const path of newNames) {
    const flags = { changesMode: false, isCombined: false, isUnmerged: false, isOnlyTouched: false };
    const file = read({ status: 'added', path, oldPath: path, oldBlob: null, newBlob: null, lines: null, ...flags });
    const formerName = deleted.size && file.bytes ? findFormerName(decodeText(file.bytes) ?? '', deleted) : undefined;
    const former = files.get(files.has(path) ? path : (formerName ?? ''));
    if (former) {
      files.delete(former.path);
      deleted.delete(former.path);
    }
    const status = former?.path === path ? 'modified' : 'renamed';
    files.set(path, former ? { ...file, status, oldPath: former.path, oldBlob: former.oldBlob } : file);
  }
  return [...files.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The text as git would commit it, as far as its diff shows whether line endings get converted. */
function textOf({ lines, newBlob }: Pending, bytes: Buffer): string {
  const text = decodeText(bytes) ?? '';
  return !newBlob && lines?.added.length && !lines.addsCrlf ? text.replaceAll('\r\n', '\n') : text;
}

/** While a merge waits, most new lines come from the other side's commits. */
async function traceMerged(
  snapshot: RepoSnapshot,
  { path, bytes, modified }: Pending,
): Promise<Map<number, TracedLine>> {
  const target = { path, bytes, modified, commit: null, mayBeInGit: true, folder: null };
  const trace = bytes && (await traceLines(snapshot, target, bytes, PLAIN_BLAME, { contents: bytes }));
  return new Map(trace?.lines.filter((line) => line.ref.commit).map((line) => [line.index, line]));
}
