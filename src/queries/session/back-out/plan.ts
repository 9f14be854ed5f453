import { sortEdits } from '../../../attribution/candidates.ts';
import type { ChangeVerdicts } from '../../../attribution/change-verdicts.ts';
import { LineTable } from '../../../diff/line-table.ts';
import { readBlobs } from '../../../git/blobs.ts';
import { readMode } from '../../../git/changes/modes.ts';
import { listWorkingFiles } from '../../../git/working-tree/files.ts';
import type { EditContent } from '../../../model/edit.ts';
import type { Verdict } from '../../../model/verdict.ts';
import type { RepoSnapshot } from '../../../snapshot/snapshot.ts';
import { statIfThere } from '../../../util/fs.ts';
import { pathWithin } from '../../../util/paths.ts';
import { decodeText, isText, isUtf16, splitLines } from '../../../util/text.ts';
import type { SessionEdit, SessionFile } from '../files.ts';
import type { Obstacle } from './draft.ts';
import { isMerge, type UndoneText, undoFile } from './undo-file.ts';
import { readVersion, type Version } from './versions.ts';
import type { Work } from './work.ts';

export type Reason = Obstacle['reason'] | 'binary' | 'sparse' | 'only-copy';

/** What backing out would do to one file. */
export interface Plan extends UndoneText {
  file: SessionFile;
  /** The file as `git apply` will read it. */
  disk: Version;
  /** The file's name without the session's work, or null if the session created the file. */
  oldPath: string | null;
  mode: string;
  /** Why the whole file stays as it is. */
  held?: { reason: Reason; by?: Verdict };
  /** Why the file keeps the name that the session gave it. */
  keepsName?: Reason;
}

const NOTHING = Buffer.alloc(0);
const LINK = '120000';

/**
 * Plans how to back the work out of one file. Returns null when the file holds none of the work. `edits` are the work's
 * own, by name in the repository.
 */
export async function planFile(
  { repository }: RepoSnapshot,
  work: Work,
  file: SessionFile,
  edits: ReadonlyMap<string | null, SessionEdit[]>,
): Promise<Plan | null> {
  const { path, bytes } = file.target;
  const table = new LineTable(path);
  const none = readVersion(table, NOTHING);
  const hold = (reason: Reason, by?: Verdict): Plan => {
    return { ...none, file, disk: none, blocks: [], losesText: false, oldPath: path, mode: '', held: { reason, by } };
  };
  const holding = new Set(file.lines.map((line) => line && work.owns(line.verdict) && line.change));
  const editsOf = (one: ChangeVerdicts) => sortEdits([...one.edits, ...(file.traceless.get(one) ?? [])]);
  const own = file.changes.filter((one) => holding.has(one) || editsOf(one).some((edit) => work.made(edit)));
  if (own.length === 0) return !bytes && wasLost(edits.get(path)) ? hold('inexact') : null;

  const changes = own.filter((one) => !isMerge(one));
  const blobs = await readBlobs(
    repository,
    changes.flatMap(({ change: { ref } }) => [ref.before ?? [], ref.after ?? []].flat()),
  );
  const oldest = changes.at(-1);
  const [first] = oldest && !blobs.has(oldest.change.ref.before ?? '') ? editsOf(oldest) : [];
  const isNew = first !== undefined && work.made(first) && mayCreate(first.content);
  // The session overwrote a file that no commit holds, and its text was not recorded.
  if (isNew && first.content.form === 'write' && first.content.created === false) return hold('inexact');
  const [latest] = file.history;
  const deleters = !bytes && latest?.change.deletesFile ? [latest.removed(0), latest.last()] : [];
  if (!bytes && !deleters.some((one) => work.owns(one))) {
    if ((await listWorkingFiles(repository, [path])).get(path) === 'outside the sparse checkout') return hold('sparse');
    const wasEdited = !isNew && changes.some((one) => one.edits.some((edit) => work.made(edit)));
    return wasEdited ? hold('built-on', deleters.at(-1)) : null;
  }
  const stats = statIfThere(`${repository.root}/${path}`);
  const lastCommit = latest?.change.commit ? `${latest.change.commit.id}^` : 'HEAD';
  const modeOnDisk = stats && (stats.isSymbolicLink() ? LINK : stats.mode & 0o100 ? '100755' : '100644');
  const mode = modeOnDisk ?? (await readMode(repository, lastCommit, path)) ?? '100644';
  const converted = convertAsGitDid(bytes ?? NOTHING, file.text);
  if (!converted || mode === LINK || [converted, ...blobs.values()].some((one) => !isText(one) || isUtf16(one)))
    return hold('binary');

  const disk = readVersion(table, converted);
  const undone = undoFile(work, table, file, disk, changes, (name) => blobs.get(name ?? '') ?? NOTHING);
  const { name, keepsName } = undoRenames(repository.root, path, changes, edits);
  const isEmptied =
    undone.blocks.reduce((left, one) => left - (one.end - one.start) + one.restored.length, disk.lines.length) === 0;
  const plan: Plan = { ...undone, file, disk, oldPath: isNew && isEmptied ? null : name, mode, keepsName };
  if (!bytes && plan.oldPath === null) return null;
  if (!bytes && !deleters.some((one) => work.isCertainOf(one))) return hold('guess');
  // Conflict markers cannot be written into a deleted file, so any obstacle holds back the whole file.
  const obstacle = bytes ? undefined : undone.blocks.find((block) => block.obstacle)?.obstacle;
  return undone.losesText || obstacle ? { ...plan, held: obstacle ?? { reason: 'inexact' } } : plan;
}

function mayCreate(content: EditContent): boolean {
  if (content.form !== 'patch') return content.form !== 'replace';
  return content.hunks.every(({ lines }) => lines.every((row) => row[0] === '+'));
}

/** Whether these edits to one file ended by deleting it, although they had not created it. */
export function wasLost(edits: readonly SessionEdit[] = []): boolean {
  return (
    edits.at(-1)?.content.form === 'delete' && ['delete', 'patch', 'replace'].includes(edits[0]?.content.form ?? '')
  );
}

/** Finds the name that the file had before the session renamed it, and what prevents undoing any further rename. */
function undoRenames(
  root: string,
  path: string,
  changes: readonly ChangeVerdicts[],
  edits: ReadonlyMap<string | null, SessionEdit[]>,
): { name: string; keepsName?: Reason } {
  let name = path;
  for (const { change } of changes.filter(({ change }) => change.renamesFile)) {
    // A move is recorded as a copy and a deletion, and only the deletion can be seen for certain.
    const deletions = [...edits]
      .flatMap(([path, own]) => (path && pathWithin(path, change.ref.oldPath) !== null ? own : []))
      .filter(({ content }) => content.form === 'delete');
    if (deletions.length === 0) continue;
    if (deletions.every(({ strength }) => strength !== 'certain')) return { name, keepsName: 'guess' };
    if (change.ref.path !== name || statIfThere(`${root}/${change.ref.oldPath}`))
      return { name, keepsName: 'built-on' };
    name = change.ref.oldPath;
  }
  return { name };
}

/**
 * Converts a file's line endings as `git apply` will. `text` is the file as `git blame` read it, so a line keeps its
 * carriage return only if `text` has one. Returns null when a filter has changed more than the line endings.
 */
function convertAsGitDid(bytes: Buffer, text: string): Buffer | null {
  const texts = splitLines(text);
  let index = 0;
  const convert = (ending: string): string => (texts[index++]?.endsWith('\r') ? ending : '\n');
  const converted = Buffer.from(bytes.toString('latin1').replace(/\r?\n/g, convert), 'latin1');
  return splitLines(decodeText(converted) ?? '').join('\n') === texts.join('\n') ? converted : null;
}
