import { latestTimeOf, precedes } from '../../attribution/change.ts';
import type { ChangeVerdicts } from '../../attribution/change-verdicts.ts';
import { PLAIN_BLAME } from '../../git/blame/blame.ts';
import { refsOfCommits } from '../../git/changes/change-refs.ts';
import { logPaths, logPathsSince, maxAge } from '../../git/log.ts';
import { askGit } from '../../git/run.ts';
import { listWorkingFiles } from '../../git/working-tree/files.ts';
import { type ChangeRef, keyOf } from '../../model/change-ref.ts';
import type { Edit, FileEdit } from '../../model/edit.ts';
import { sessionOf } from '../../model/session.ts';
import type { Verdict } from '../../model/verdict.ts';
import { loadChanges } from '../../pipeline/load-changes.ts';
import { findCandidates } from '../../snapshot/evidence/candidates.ts';
import { findCheckouts } from '../../snapshot/evidence/recorded-paths.ts';
import { FileLog, tipsOf } from '../../snapshot/history/file-log.ts';
import { deletedTexts, type Trace, traceLines } from '../../snapshot/history/line-origins.ts';
import { diffWithHead } from '../../snapshot/history/uncommitted.ts';
import { makeNamer } from '../../snapshot/path-names.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { readTarget, refOfTarget, type Target } from '../../snapshot/targets.ts';
import { editsOfEvent } from '../../store/edits.ts';
import { findEvents, type StoredEvent } from '../../store/events.ts';
import { groupBy, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { earliestCommitAfter } from '../../util/git-time.ts';
import { pathWithin } from '../../util/paths.ts';
import { splitLines } from '../../util/text.ts';

/** A file that a session wrote, as it is now. */
export interface SessionFile {
  /** The file under its present name. */
  target: Target;
  /** One for each line on disk; null for a line older than the session. */
  lines: ({ verdict: Verdict; change: ChangeVerdicts } | null)[];
  /** The file's changes since the session began, newest first. */
  history: ChangeVerdicts[];
  /** The changes in which the session had a part. */
  changes: ChangeVerdicts[];
  /**
   * The session's edits that left no trace in any diff, by the change that followed them. Such an edit was thrown away,
   * or removed text that had never been committed.
   */
  traceless: Map<ChangeVerdicts | undefined, Edit[]>;
  /**
   * The session's edits that none of the file's changes used, on whichever branch and in whichever worktree they were
   * made.
   */
  unused: Edit[];
  /** The text on disk as git would commit it. */
  text: string;
}

export type SessionEdit = FileEdit & Pick<Edit, 'event' | 'time'>;

export interface SessionFiles {
  files: SessionFile[];
  /** The session's reads, and its calls that may have written something, oldest first. */
  events: StoredEvent[];
  /** What the session's calls wrote, oldest first, by name in the repository; under null, what lies outside it. */
  edits: Map<string | null, SessionEdit[]>;
  /** The edits with which the session had git discard uncommitted changes. */
  restores: SessionEdit[];
  /** Gives a recorded path's name in the repository, or null for a path outside it. */
  nameOf: (path: string) => string | null;
  /** The earliest commit time at which a commit can hold the session's work. */
  since: number;
}

/**
 * Finds the files that a session wrote, with their changes since. `session` is the agent's own id, or the label of a
 * session inferred from an audit log.
 */
export async function loadSessionFiles(snapshot: RepoSnapshot, session: string): Promise<SessionFiles> {
  const { store } = snapshot;
  const kinds = ['read', 'edit', 'shell', 'tool'] as const;
  const events = [
    ...findEvents(store, { session, kinds }),
    ...findEvents(store, { inferredSession: session, kinds }),
  ].filter(({ kind, outcome }) => outcome !== 'denied' && (outcome !== 'failed' || kind === 'shell'));
  const calls = events.filter(({ kind }) => kind !== 'read');
  const nameOf = makeNamer(await findCheckouts(snapshot));
  const all = calls.flatMap(({ id, time }) => editsOfEvent(store, id).map((edit) => ({ ...edit, event: id, time })));
  const restores = all.filter(({ content }) => content.form === 'restore');
  const edits = groupBy(
    all.filter(({ content }) => content.form !== 'restore'),
    (edit) => nameOf(edit.path),
  );
  const since = calls.reduce(
    (first, event) => Math.min(first, event.timed ? earliestCommitAfter(event.time) : 0),
    Date.now(),
  );
  const names = await expandFolders(
    snapshot,
    [...edits.keys()].flatMap((name) => name || []),
    since,
  );
  const renames = await findRenames(snapshot, names, since);
  const log = new FileLog(snapshot, tipsOf(snapshot, null));
  const lineages = [...groupBy(names, (name) => renames.latestName(name))].map(([path, former]) => {
    const moves = renames.refs.filter((ref) => renames.latestName(ref.path) === path);
    return { path, moves, names: unique([path, ...former, ...moves.flatMap((ref) => [ref.path, ref.oldPath])]) };
  });
  const [traced] = await Promise.all([
    Promise.all(lineages.map(async (file) => ({ ...file, ...(await traceOnDisk(snapshot, file.path, since)) }))),
    log.loadSince(
      lineages.flatMap((file) => file.names),
      since,
    ),
  ]);
  const asked = traced.map(({ path, names, moves, target, trace }) => {
    if (!trace) return [refOfTarget(target, null, 'unversioned')];
    // Blame does not show a rename that changes no line.
    const renamed = renames.pending.find((ref) => ref.path === path && ref.oldPath !== path);
    if (renamed && trace.uncommitted)
      Object.assign(trace.uncommitted, { oldPath: renamed.oldPath, before: renamed.before });
    const logged = names
      .flatMap((name) => log.refsOf(name, since))
      .filter((ref) => !moves.some(({ commit }) => commit === ref.commit));
    const recent = new Set([...logged, ...moves].map(keyOf));
    const blamed = trace.lines.map(({ ref }) => ref).filter((ref) => recent.has(keyOf(ref)));
    // Blame's refs come last so that they override the log's, because only blame follows every rename.
    return unique([...logged, ...moves, ...blamed, ...(trace.uncommitted ? [trace.uncommitted] : [])]);
  });
  const owners = new Map(asked.flatMap((refs, index) => refs.map((ref) => [ref, `${index}`])));
  const fileOf = (ref: ChangeRef): string => owners.get(ref) ?? '';
  const loaded = await loadChanges(snapshot, { changes: [...owners.keys()], tips: log.tips, fileOf, lines: 'none' });
  const byRef = new Map(loaded.map(({ ref, verdicts }) => [ref, verdicts]));
  const verdictsOf = (ref: ChangeRef): ChangeVerdicts => byRef.get(ref) as ChangeVerdicts;

  const [branch, candidates] = await Promise.all([
    askGit(snapshot.repository.root, ['symbolic-ref', '--quiet', '--short', 'HEAD']),
    Promise.all(traced.map((file) => findCandidates(snapshot, file.names))),
  ]);
  const branchOf = new Map(calls.map((event) => [event.id, event.branch]));

  const files = traced.map(({ target, trace }, index): SessionFile => {
    const refs = new Set(asked[index]);
    const all = unique([...refs].map(verdictsOf));
    const text = (trace?.uncommitted ?? all[0]?.change.ref)?.uncommitted?.text ?? '';
    const lineOf = (change: ChangeVerdicts, at: number) => ({ change, verdict: change.added(at) });
    const lines = trace
      ? trace.lines.map(({ ref, originIndex }) => (refs.has(ref) ? lineOf(verdictsOf(ref), originIndex) : null))
      : splitLines(text).map((_, at) => lineOf(all[0] as ChangeVerdicts, at));
    const holding = new Set(lines.map((line) => line && sessionOf(line.verdict) === session && line.change));
    all.sort((a, b) => b.change.index - a.change.index);
    const used = all.flatMap((one) => one.edits).filter((edit) => branchOf.has(edit.event));
    const branches = new Set([branch, ...used.map((edit) => branchOf.get(edit.event))]);
    const usedIds = new Set(used.map(({ id }) => id));
    const unused = (candidates[index] ?? []).filter(({ id, event }) => branchOf.has(event) && !usedIds.has(id));
    const traceless = groupBy(
      unused.filter(({ event, isElsewhere }) => !isElsewhere && branches.has(branchOf.get(event))),
      (edit) => all.findLast(({ change }) => precedes(edit, latestTimeOf(change))),
    );
    const changes = all.filter(
      (one) => holding.has(one) || traceless.has(one) || one.edits.some((edit) => branchOf.has(edit.event)),
    );
    return { target, text, lines, history: all, changes, traceless, unused };
  });
  return {
    files: files.sort((a, b) => (a.target.path < b.target.path ? -1 : 1)),
    events,
    edits,
    restores,
    nameOf,
    since,
  };
}

/**
 * Replaces each folder among `names` with the files that git has known in it, since a command can delete or move a
 * whole folder.
 */
async function expandFolders(snapshot: RepoSnapshot, names: string[], since: number): Promise<string[]> {
  const { repository } = snapshot;
  const others = names.filter((name) => statIfThere(`${repository.root}/${name}`)?.isDirectory() ?? true);
  if (others.length === 0) return names;
  const [listed, deleted, commits] = await Promise.all([
    listWorkingFiles(repository, others),
    deletedTexts(snapshot),
    repository.head ? logPathsSince(repository, [repository.head], others, since) : [],
  ]);
  const known = unique([...listed.keys(), ...deleted.keys(), ...commits.flatMap(({ files }) => files.map(pathOf))]);
  return unique(
    names.flatMap((name) => {
      const members = others.includes(name) ? known.filter((file) => pathWithin(name, file)) : [];
      return members.length ? members : name;
    }),
  );
}

const pathOf = ({ path }: { path: string }): string => path;

/**
 * Finds the committed renames, the changes on disk, and each file's present name. Git is asked only if one of the files
 * is gone.
 */
async function findRenames(
  snapshot: RepoSnapshot,
  names: string[],
  since: number,
): Promise<{ refs: ChangeRef[]; pending: ChangeRef[]; latestName: (name: string) => string }> {
  const { repository } = snapshot;
  const isGone = (name: string): boolean => !statIfThere(`${repository.root}/${name}`);
  const gone = names.filter(isGone);
  const commits =
    repository.head && gone.length
      ? await logPaths(repository, repository.head, [''], ['-M', '--diff-filter=R', '--no-merges', maxAge(since)])
      : [];
  const refs = refsOfCommits(commits.reverse());
  const mayBeMoved = gone.length > 0 && (await deletedTexts(snapshot)).size > 0;
  const pending = mayBeMoved ? (await diffWithHead(snapshot, { kind: 'worktree' })).map(({ ref }) => ref) : [];
  const steps = [...refs, ...pending];
  const latestName = (name: string): string =>
    steps.reduce((now, { oldPath, path }) => (oldPath === now && isGone(now) ? path : now), name);
  return { refs, pending, latestName };
}

/**
 * Traces the lines of a file on disk. Git stops at `since`, and attributes older lines to a commit from before then.
 * The trace is null for a file that git ignores.
 */
async function traceOnDisk(
  snapshot: RepoSnapshot,
  path: string,
  since: number,
): Promise<{ target: Target; trace: Trace | null }> {
  const target = readTarget(`${snapshot.repository.root}/${path}`, path);
  const isLongGone = !target.bytes && !(await deletedTexts(snapshot)).has(path);
  const options = { ...PLAIN_BLAME, flags: [maxAge(since)] };
  return { target, trace: isLongGone ? { lines: [], uncommitted: null } : await traceLines(snapshot, target, options) };
}
