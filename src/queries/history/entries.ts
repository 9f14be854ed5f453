import { inOrder } from '../../attribution/candidates.ts';
import type { ChangeInfo, ChangeTexts } from '../../attribution/change.ts';
import type { ChangeVerdicts } from '../../attribution/change-verdicts.ts';
import { isFiltered } from '../../attribution/filtered.ts';
import { changedLines } from '../../diff/changed-lines.ts';
import { editRows } from '../../diff/edit-hunks.ts';
import { readBlobs } from '../../git/blobs.ts';
import { refOfDelta } from '../../git/changes/change-refs.ts';
import type { FileStatus } from '../../git/changes/deltas.ts';
import { findModified } from '../../git/changes/diff.ts';
import { branchesBeside, logPaths, logPathsSince } from '../../git/log.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import type { Edit } from '../../model/edit.ts';
import type { Commit, Verdict } from '../../model/verdict.ts';
import { attributeChanges } from '../../pipeline/attribute-changes.ts';
import { attributeUnversioned, editsOfUnversioned } from '../../pipeline/unversioned.ts';
import { findCandidates } from '../../snapshot/evidence/candidates.ts';
import { editsAtOwn, recordedPathsOf } from '../../snapshot/evidence/recorded-paths.ts';
import { NO_TEXTS, readChangeTexts } from '../../snapshot/history/change-loader.ts';
import { tipsOf } from '../../snapshot/history/file-log.ts';
import { withoutSkipped } from '../../snapshot/skipped-agents.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../../snapshot/snapshot.ts';
import { isUnversioned, type Target } from '../../snapshot/targets.ts';
import { unique } from '../../util/collections.ts';
import { earliestCommitAfter, endOfSecond } from '../../util/git-time.ts';
import { decodeText, splitLines, TOO_LARGE } from '../../util/text.ts';
import { promptOf, purposeOf } from '../reasons.ts';

/**
 * `present` is for a file that git does not know. `elsewhere`: committed on another local branch. `overwritten`: no
 * commit and no uncommitted text here holds any of it. `unknown`: too little was recorded to say.
 */
export type Fate =
  'committed' | 'elsewhere' | 'uncommitted' | 'present' | 'overwritten' | 'denied' | 'failed' | 'unknown';

export interface EditEntry {
  type: 'edit';
  time: number;
  /** The file that was asked about, or that was found in the folder. */
  path: string;
  edit: Edit;
  fate: Fate;
  /** Where it landed. */
  commits: Commit[];
  prompt: string | null;
  purpose: string | null;
  /** Its own lines, as far as they are known; with a search, those that match. */
  added: string[];
  removed: string[];
}

export interface ChangeEntry {
  type: 'change';
  time: number;
  /** Null for what is not committed. */
  commit: Commit | null;
  status: FileStatus;
  path: string;
  oldPath: string;
  /** Who had the last hand in it. */
  verdict: Verdict;
  /** With a search, only the lines that match. */
  added: { text: string; verdict: Verdict }[];
  removed: { text: string; verdict: Verdict }[];
}

export interface History {
  path: string;
  isFolder: boolean;
  versioned: boolean;
  search: string | null;
  /** Oldest first. */
  entries: (EditEntry | ChangeEntry)[];
}

/** One timeline of a file's edits and changes; with `search`, of those that added or removed that text. */
export async function historyOf(snapshot: Snapshot, target: Target, search: string | null): Promise<History> {
  const inGit = isInRepository(snapshot) ? await changesInGit(snapshot, target) : null;
  const changes = inGit?.changes ?? [attributeUnversioned(snapshot, target)];
  const edits = inGit?.edits ?? editsOfUnversioned(snapshot, target.path, { failedToo: true });
  const all = [
    ...inOrder([...edits, ...changes.flatMap((change) => change.edits)]).map((edit) =>
      editEntry(snapshot, target.path, edit, changes, inGit?.elsewhere ?? []),
    ),
    ...(inGit ? changes.map((verdicts) => changeEntry(snapshot, verdicts, inGit.textsOf(verdicts.change))) : []),
  ];
  const entries = search === null ? all : all.flatMap((entry) => narrow(entry, search));
  return { path: target.path, isFolder: false, versioned: inGit !== null, search, entries: inTimeOrder(entries) };
}

/** A change comes after the edits of the same second, and of the same save. */
export function inTimeOrder(entries: History['entries']): History['entries'] {
  const timeOf = ({ type, time }: EditEntry | ChangeEntry): number =>
    type === 'change' ? endOfSecond(time) - 1 : time;
  return entries.toSorted((a, b) => timeOf(a) - timeOf(b));
}

interface GitHistory {
  changes: ChangeVerdicts[];
  textsOf(change: ChangeInfo): ChangeTexts;
  /** Those on other local branches. */
  elsewhere: ChangeVerdicts[];
  edits: Edit[];
}

async function changesInGit(snapshot: RepoSnapshot, target: Target): Promise<GitHistory | null> {
  const { repository } = snapshot;
  const { path, bytes, modified } = target;
  const tip = target.commit ?? repository.head;
  const commits = tip && target.mayBeInGit ? await logPaths(repository, tip, [path], ['--follow', '-M']) : [];
  if (commits.length === 0 && (await isUnversioned(snapshot, target))) return null;
  const refs = commits
    .flatMap((commit) => commit.files.slice(0, 1).map((file) => refOfDelta(commit.id, file)))
    .reverse();
  if (!target.commit) {
    const before = tip && `${tip}:${path}`;
    const committed = before ? (await readBlobs(repository, [before])).get(before) : undefined;
    const old = committed && decodeText(committed);
    let text = bytes && (decodeText(bytes) ?? '');
    if (text && old && !old.includes('\r\n')) text = text.replaceAll('\r\n', '\n');
    const isSame =
      bytes === TOO_LARGE && committed
        ? !(await findModified(repository, [path])).has(path)
        : bytes && committed
          ? bytes.equals(committed) || (Boolean(old) && text === old)
          : !bytes && !committed;
    const ref: ChangeRef = { commit: null, path, oldPath: path, before: committed ? before : null, after: null };
    if (!isSame) refs.push({ ...ref, uncommitted: { kind: 'worktree', text, modified } });
  }
  const changes = refs.map(await attributeChanges(snapshot, tipsOf(snapshot, target.commit), [refs]));
  const names = unique([path, ...refs.map((ref) => ref.oldPath)]);
  const recorded = (await Promise.all(names.map((name) => recordedPathsOf(snapshot, name)))).flat();
  const refused = editsAtOwn(snapshot, recorded, { failedToo: true });
  const candidates = (await findCandidates(snapshot, names)).filter(({ content }) => content.form !== 'restore');
  return {
    changes,
    textsOf: target.filtered
      ? () => NO_TEXTS
      : await readChangeTexts(
          repository,
          changes.map(({ change }) => change),
        ),
    elsewhere: await changesOnOtherBranches(snapshot, path, tip, candidates),
    edits: [...withoutSkipped(snapshot.config, refused), ...candidates],
  };
}

async function changesOnOtherBranches(
  snapshot: RepoSnapshot,
  path: string,
  tip: string | null,
  [first]: Edit[],
): Promise<ChangeVerdicts[]> {
  const commits =
    tip && first
      ? await logPathsSince(snapshot.repository, branchesBeside([tip]), [path], earliestCommitAfter(first.time))
      : [];
  if (commits.length === 0) return [];
  const refs = commits.flatMap((commit) => commit.files.map((file) => refOfDelta(commit.id, file)));
  const tips = commits.map(({ id }) => id);
  return refs.map(await attributeChanges(snapshot, tips, [refs]));
}

export function editEntry(
  snapshot: Snapshot,
  path: string,
  edit: Edit,
  changes: ChangeVerdicts[],
  elsewhere: ChangeVerdicts[],
): EditEntry {
  const holdsEdit = (change: ChangeVerdicts): boolean =>
    change.shows(edit) || change.edits.some((used) => used.id === edit.id && isFiltered(used));
  const here = changes.filter(holdsEdit);
  const usedBy = (here.length ? here : elsewhere.filter(holdsEdit)).map(({ change }) => change);
  const commits = usedBy.flatMap(({ commit }) => commit ?? []);
  const rows = editRows(edit.content).flat();
  const side = (sign: string): string[] => rows.filter((row) => row[0] === sign).map((row) => row.slice(1));
  let fate: Fate = rows.length && edit.outcome === 'ok' ? 'overwritten' : 'unknown';
  if (edit.outcome === 'denied' || edit.outcome === 'failed') fate = edit.outcome;
  if (commits.length) fate = here.length ? 'committed' : 'elsewhere';
  else if (here.length) fate = usedBy[0]?.kind === 'unversioned' ? 'present' : 'uncommitted';
  const prompt = promptOf(snapshot, { edit, shared: null });
  const purpose = purposeOf(snapshot, { edit, actor: 'claude', time: edit.time, commit: null, shared: null });
  return {
    type: 'edit',
    time: edit.time,
    path,
    edit,
    fate,
    commits,
    prompt,
    purpose,
    added: side('+'),
    removed: side('-'),
  };
}

export function changeEntry({ gate }: Snapshot, verdicts: ChangeVerdicts, { before, after }: ChangeTexts): ChangeEntry {
  const { change } = verdicts;
  const { ref, commit } = change;
  // A search must not see what the reader may not, or its hits would give a secret away letter by letter.
  const isWithheld = gate.withholds(ref.path) || gate.withholds(ref.oldPath);
  const [old = [], now = []] = isWithheld ? [] : [before, after].map((text) => splitLines(gate.redactCode(text)));
  const { added, removed } = changedLines(before, after);
  return {
    type: 'change',
    time: change.modified ?? change.authored,
    commit,
    status: change.deletesFile ? 'deleted' : change.renamesFile ? 'renamed' : ref.before ? 'modified' : 'added',
    path: ref.path,
    oldPath: ref.oldPath,
    verdict: verdicts.last(),
    added: added.map((index) => ({ text: now[index] ?? '', verdict: verdicts.added(index) })),
    removed: removed.map((index) => ({ text: old[index] ?? '', verdict: verdicts.removed(index) })),
  };
}

/** A line matches a search if it holds any of these. */
export function piecesOf(search: string): string[] {
  return search
    .split('\n')
    .map((piece) => piece.trim())
    .filter(Boolean);
}

export function narrow(entry: EditEntry | ChangeEntry, search: string): (EditEntry | ChangeEntry)[] {
  const pieces = piecesOf(search);
  const matches = (line: string | { text: string }): boolean =>
    pieces.some((piece) => (typeof line === 'string' ? line : line.text).includes(piece));
  const narrowed = {
    ...entry,
    added: entry.added.filter(matches),
    removed: entry.removed.filter(matches),
  } as typeof entry;
  return narrowed.added.length || narrowed.removed.length ? [narrowed] : [];
}
