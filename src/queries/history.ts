import { changedLines } from '../diff/changed-lines.ts';
import { editRows } from '../diff/edit-hunks.ts';
import { readBlobs } from '../git/blobs.ts';
import type { FileStatus } from '../git/deltas.ts';
import { branchesBeside, logPaths, logPathsSince } from '../git/log.ts';
import type { Edit } from '../model/edit.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import { Explainer } from '../pipeline/attribute-changes.ts';
import { type ChangeRef, refOfDelta } from '../pipeline/change-ref.ts';
import { findCandidates, inOrder } from '../pipeline/evidence/candidates.ts';
import { recordedPathsOf } from '../pipeline/evidence/recorded-paths.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../pipeline/snapshot.ts';
import { isUnversioned, type Target } from '../pipeline/targets.ts';
import { editsOfUnversioned, explainUnversioned } from '../pipeline/unversioned.ts';
import type { ChangeVerdicts } from '../pipeline/verdicts.ts';
import { editsAt } from '../store/edits.ts';
import { eventById } from '../store/events.ts';
import { unique } from '../util/collections.ts';
import { decodeText, splitLines } from '../util/text.ts';
import { tipsOf } from './blame.ts';

/**
 * `present` is for a file that git does not know. `elsewhere`: committed on another local branch. `overwritten`: no
 * commit and no uncommitted text here holds any of it. `unknown`: too little was recorded to say.
 */
export type Fate =
  'committed' | 'elsewhere' | 'uncommitted' | 'present' | 'overwritten' | 'denied' | 'failed' | 'unknown';

export interface EditEntry {
  type: 'edit';
  time: number;
  edit: Edit;
  fate: Fate;
  /** Where it landed. */
  commits: Commit[];
  prompt: string | null;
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
  versioned: boolean;
  search: string | null;
  /** Oldest first. */
  entries: (EditEntry | ChangeEntry)[];
}

/** One timeline of a file's edits and changes; with `search`, of those that added or removed that text. */
export async function historyOf(snapshot: Snapshot, target: Target, search: string | null): Promise<History> {
  const inGit = isInRepository(snapshot) ? await changesInGit(snapshot, target) : null;
  const changes = inGit?.changes ?? [explainUnversioned(snapshot, target)];
  const edits = inGit?.edits ?? editsOfUnversioned(snapshot, target.path, { failedToo: true });
  const all = [
    ...inOrder([...edits, ...changes.flatMap((change) => change.edits)]).map((edit) =>
      editEntry(snapshot, edit, changes, inGit?.elsewhere ?? []),
    ),
    ...(inGit ? changes.map(changeEntry) : []),
  ];
  const entries = search === null ? all : all.flatMap((entry) => narrow(entry, search));
  // A change comes after the edits of the same second, and of the same save.
  const place = ({ type, time }: (typeof entries)[number]): number => (type === 'change' ? time + 999 : time);
  return { path: target.path, versioned: inGit !== null, search, entries: entries.sort((a, b) => place(a) - place(b)) };
}

async function changesInGit(
  snapshot: RepoSnapshot,
  target: Target,
): Promise<{ changes: ChangeVerdicts[]; elsewhere: ChangeVerdicts[]; edits: Edit[] } | null> {
  const { repository, store } = snapshot;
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
      bytes && committed ? bytes.equals(committed) || (Boolean(old) && text === old) : !bytes && !committed;
    const ref: ChangeRef = { commit: null, path, oldPath: path, before: committed ? before : null, after: null };
    if (!isSame) refs.push({ ...ref, uncommitted: { kind: 'worktree', text, modified } });
  }
  const [explained] = await new Explainer(snapshot, tipsOf(snapshot, target.commit), { keepText: true }).explain([
    refs,
  ]);
  const names = unique([path, ...refs.map((ref) => ref.oldPath)]);
  const recorded = (await Promise.all(names.map((name) => recordedPathsOf(snapshot, name)))).flat();
  const refused = editsAt(
    store,
    recorded.map((one) => one.path),
    { failedToo: true },
  );
  const candidates = (await findCandidates(snapshot, names)).filter(({ content }) => content.form !== 'restore');
  return {
    changes: [...(explained?.values() ?? [])],
    elsewhere: await changesOnOtherBranches(snapshot, path, tip, candidates),
    edits: [...refused, ...candidates],
  };
}

async function changesOnOtherBranches(
  snapshot: RepoSnapshot,
  path: string,
  tip: string | null,
  [first]: Edit[],
): Promise<ChangeVerdicts[]> {
  const commits =
    tip && first ? await logPathsSince(snapshot.repository, branchesBeside([tip]), [path], first.time - 1000) : [];
  if (commits.length === 0) return [];
  const refs = commits.flatMap((commit) => commit.files.map((file) => refOfDelta(commit.id, file)));
  const [explained] = await new Explainer(
    snapshot,
    commits.map(({ id }) => id),
  ).explain([refs]);
  return [...(explained?.values() ?? [])];
}

function editEntry({ store }: Snapshot, edit: Edit, changes: ChangeVerdicts[], elsewhere: ChangeVerdicts[]): EditEntry {
  const here = changes.filter((change) => change.shows(edit));
  const landedIn = (here.length ? here : elsewhere.filter((change) => change.shows(edit))).map(
    (change) => change.findings,
  );
  const commits = landedIn.flatMap(({ commit }) => commit ?? []);
  const rows = editRows(edit.content).flat();
  const side = (sign: string): string[] => rows.filter((row) => row[0] === sign).map((row) => row.slice(1));
  let fate: Fate = rows.length && edit.outcome === 'ok' ? 'overwritten' : 'unknown';
  if (edit.outcome === 'denied' || edit.outcome === 'failed') fate = edit.outcome;
  if (commits.length) fate = here.length ? 'committed' : 'elsewhere';
  else if (here.length) fate = landedIn[0]?.facts.kind === 'unversioned' ? 'present' : 'uncommitted';
  const prompt = (edit.prompt && eventById(store, edit.prompt)?.text) || null;
  return { type: 'edit', time: edit.time, edit, fate, commits, prompt, added: side('+'), removed: side('-') };
}

function changeEntry(change: ChangeVerdicts): ChangeEntry {
  const { ref, commit, facts, texts } = change.findings;
  const { before = '', after = '' } = texts ?? {};
  const [old, now] = [splitLines(before), splitLines(after)];
  const { added, removed } = changedLines(before, after);
  return {
    type: 'change',
    time: facts.modified ?? facts.authored,
    commit,
    status: facts.deletesFile ? 'deleted' : facts.renamesFile ? 'renamed' : ref.before ? 'modified' : 'added',
    path: ref.path,
    oldPath: ref.oldPath,
    verdict: change.last(),
    added: added.map((index) => ({ text: now[index] ?? '', verdict: change.added(index) })),
    removed: removed.map((index) => ({ text: old[index] ?? '', verdict: change.removed(index) })),
  };
}

function narrow(entry: EditEntry | ChangeEntry, search: string): (EditEntry | ChangeEntry)[] {
  const pieces = search
    .split('\n')
    .map((piece) => piece.trim())
    .filter(Boolean);
  const matches = (line: string | { text: string }): boolean =>
    pieces.some((piece) => (typeof line === 'string' ? line : line.text).includes(piece));
  const narrowed = {
    ...entry,
    added: entry.added.filter(matches),
    removed: entry.removed.filter(matches),
  } as typeof entry;
  return narrowed.added.length || narrowed.removed.length ? [narrowed] : [];
}
