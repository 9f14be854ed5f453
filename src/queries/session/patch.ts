import { inOrder } from '../../attribution/candidates.ts';
import type { ChangeVerdicts } from '../../attribution/change-verdicts.ts';
import { LineTable } from '../../diff/line-table.ts';
import { type UnifiedHunk, unifiedDiff } from '../../diff/unified.ts';
import { readBlobs } from '../../git/blobs.ts';
import { readMode } from '../../git/changes/modes.ts';
import type { Edit, FileEdit } from '../../model/edit.ts';
import { sessionOf } from '../../model/session.ts';
import type { RepoSnapshot } from '../../pipeline/snapshot.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { pathWithin } from '../../util/paths.ts';
import { decodeText, isText, isUtf16, splitLines } from '../../util/text.ts';
import { backOut } from './back-out/back-out.ts';
import type { Judge } from './back-out/rewind.ts';
import { readVersion, splitBytes } from './back-out/versions.ts';
import type { Obstacle } from './back-out/weave.ts';
import { type SessionFile, type SessionFiles, sessionFiles } from './files.ts';

/** One file's part of a patch that leads from the text without the session's work to the text on disk. */
export interface FilePatch {
  /** Null for a file that the session created, and for one that it deleted. */
  oldPath: string | null;
  path: string | null;
  mode: string;
  /** Lines with their endings. Each character is a byte. */
  before: string[];
  after: string[];
  hunks: UnifiedHunk[];
}

/** Work of the session that the patch does not hold. With neither lines nor a count, it is the whole file. */
export interface LeftOut {
  path: string;
  reason: Obstacle | 'binary' | 'outside';
  /** The numbers of the lines that stay. */
  staying: number[];
  /** How many removed lines do not return. */
  missing: number;
  /** It is the file's new name that stays. */
  isRename?: boolean;
}

export interface SessionPatch {
  files: FilePatch[];
  leftOut: LeftOut[];
}

const NOTHING = Buffer.alloc(0);
const LINK = '120000';

/** What still stands of one session's work in the working tree. */
export async function sessionPatch(snapshot: RepoSnapshot, session: string): Promise<SessionPatch> {
  const { files, edits } = await sessionFiles(snapshot, session);
  const outside = unique((edits.get(null) ?? []).map(({ path }) => path));
  const patch: SessionPatch = { files: [], leftOut: [] };
  for (const file of files) {
    const own = file.changes.length
      ? await patchFile(snapshot, session, file, edits)
      : {
          files: [],
          leftOut: wasLost(file, edits.get(file.target.path)) ? [wholeFile(file.target.path, 'inexact')] : [],
        };
    patch.files.push(...own.files);
    patch.leftOut.push(...own.leftOut);
  }
  patch.leftOut.push(...outside.map((path) => wholeFile(path, 'outside')));
  return patch;
}

/** The session deleted a file that it had not made, and that no commit holds. */
function wasLost({ target }: SessionFile, edits: FileEdit[] = []): boolean {
  return (
    !target.bytes &&
    edits.at(-1)?.content.form === 'delete' &&
    ['delete', 'patch', 'replace'].includes(edits[0]?.content.form ?? '')
  );
}

function wholeFile(path: string, reason: LeftOut['reason']): LeftOut {
  return { path, reason, staying: [], missing: 0 };
}

async function patchFile(
  { repository }: RepoSnapshot,
  session: string,
  file: SessionFile,
  edits: SessionFiles['edits'],
): Promise<SessionPatch> {
  const { path, bytes } = file.target;
  const leaveOut = (reason: LeftOut['reason']): SessionPatch => ({ files: [], leftOut: [wholeFile(path, reason)] });
  const judge: Judge = (verdict) => {
    if (sessionOf(verdict) !== session) return null;
    return verdict.actor === 'mixed' ? 'altered' : verdict.confidence === 'certain' ? 'proven' : 'guess';
  };
  const changes = file.changes.filter(({ change }) => !isMerge(change));
  const [newest, oldest] = [changes[0], changes.at(-1)];
  if (!bytes) {
    const claims = newest?.change.deletesFile ? [newest.removed(0), newest.last()].map(judge) : [];
    // Whoever else deleted the file left nothing of the session's work.
    if (!claims.includes('proven')) return claims.some(Boolean) ? leaveOut('guess') : { files: [], leftOut: [] };
  }
  const blobs = await readBlobs(
    repository,
    changes.flatMap(({ change: { ref } }) => [ref.before ?? [], ref.after ?? []].flat()),
  );
  const stats = statIfThere(`${repository.root}/${path}`);
  const lastCommit = newest?.change.commit ? `${newest.change.commit.id}^` : 'HEAD';
  const mode = stats
    ? stats.isSymbolicLink()
      ? LINK
      : stats.mode & 0o100
        ? '100755'
        : '100644'
    : await readMode(repository, lastCommit, path);
  if (mode === LINK || [bytes ?? NOTHING, ...blobs.values()].some((one) => !isText(one) || isUtf16(one)))
    return leaveOut('binary');
  const now = asGitSeesIt(bytes ?? NOTHING, file.text);
  if (!now) return leaveOut('inexact');

  const table = new LineTable(path);
  const disk = readVersion(table, now).map((line, index) => {
    const origin = file.lines[index];
    const claim = origin ? judge(origin.verdict) : null;
    return { ...line, claim: claim && origin && isMerge(origin.change.change) ? ('merge' as const) : claim };
  });
  const versions = changes.map((verdicts, index) => {
    const { ref, commit } = verdicts.change;
    // An edit whose parts were committed apart is undone with the first.
    const earlier = new Set(changes.slice(index + 1).flatMap(({ edits }) => edits.map(({ id }) => id)));
    const own = verdicts.edits.filter((edit) => (edit.session ?? edit.inferredSession) === session);
    const traceless = file.traceless.get(verdicts) ?? [];
    return {
      verdicts,
      before: readVersion(table, blobs.get(ref.before ?? '') ?? NOTHING),
      after: commit ? readVersion(table, blobs.get(ref.after ?? '') ?? NOTHING) : disk,
      edits: inOrder([...own.filter((edit) => !earlier.has(edit.id)), ...traceless]),
      traceless,
    };
  });
  const result = backOut(table, disk, versions, judge);

  const reasons = unique([...result.staying.values(), ...result.missing]);
  const staying = groupBy(result.staying, ([, reason]) => reason);
  const leftOut = reasons.map(
    (reason): LeftOut => ({
      path,
      reason,
      staying: (staying.get(reason) ?? []).map(([index]) => index + 1),
      missing: result.missing.filter((one) => one === reason).length,
    }),
  );
  const [before, after] = [splitBytes(result.bytes), disk.map((line) => line.bytes)];
  const isNew =
    oldest !== undefined &&
    !blobs.has(oldest.change.ref.before ?? '') &&
    created(oldest, file.traceless.get(oldest) ?? [], judge);
  const former = undoRenames(repository.root, path, changes, edits);
  if (former.obstacle) leftOut.push({ ...wholeFile(path, former.obstacle), isRename: true });
  const oldPath = isNew && before.length === 0 ? null : former.name;
  const hunks = unifiedDiff(before, after);
  const filePatch = { oldPath, path: bytes && path, mode: mode ?? '100644', before, after, hunks };
  const isSame = oldPath === filePatch.path && hunks.length === 0;
  return { files: isSame ? [] : [filePatch], leftOut };
}

function isMerge({ kind, commit }: ChangeVerdicts['change']): boolean {
  return kind === 'merge' || (commit?.parents.length ?? 0) > 1;
}

/** Whether the session made the file that a change adds, rather than edited one that git did not have yet. */
function created(verdicts: ChangeVerdicts, traceless: Edit[], judge: Judge): boolean {
  const content = inOrder(verdicts.edits)[0]?.content;
  if (content?.form === 'write' && content.created === false) return false;
  if (traceless.some(({ content }) => content.form === 'write' && content.created && content.text === '')) return true;
  return [verdicts.added(0), verdicts.last()].some((verdict) => judge(verdict) === 'proven');
}

/** The name that the file had before the session renamed it, and what keeps it from going further back. */
function undoRenames(
  root: string,
  path: string,
  changes: ChangeVerdicts[],
  edits: SessionFiles['edits'],
): { name: string; obstacle?: Obstacle } {
  let name = path;
  for (const { change } of changes.filter(({ change }) => change.renamesFile)) {
    // A move is recorded as a copy and a deletion, and only the deletion can be seen for certain.
    const deletions = [...edits]
      .flatMap(([path, own]) => (path && pathWithin(path, change.ref.oldPath) !== null ? own : []))
      .filter(({ content }) => content.form === 'delete');
    if (deletions.length === 0) continue;
    if (deletions.every(({ strength }) => strength !== 'certain')) return { name, obstacle: 'guess' };
    if (change.ref.path !== name || statIfThere(`${root}/${change.ref.oldPath}`)) return { name, obstacle: 'altered' };
    name = change.ref.oldPath;
  }
  return { name };
}

/** `git apply` converts line endings as `git add` does. Null when a filter changes more than those. */
function asGitSeesIt(bytes: Buffer, text: string): Buffer | null {
  const converted = Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  const expected = splitLines(text).join('\n');
  return [bytes, converted].find((one) => splitLines(decodeText(one) ?? '').join('\n') === expected) ?? null;
}
