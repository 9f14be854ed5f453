import { sortEdits } from '../attribution/candidates.ts';
import type { Candidate } from '../attribution/change.ts';
import { listEditRows } from '../diff/edit-hunks.ts';
import { refsOfCommits } from '../git/changes/change-refs.ts';
import { logChangesOfText, logPaths } from '../git/log.ts';
import type { FileStatus } from '../model/change-ref.ts';
import type { Edit } from '../model/edit.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import { type BlamedChange, loadChanges } from '../pipeline/load-changes.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { findRecordedPaths, readOwnEdits } from '../snapshot/evidence/recorded-paths.ts';
import { findUnversionedEdits } from '../snapshot/evidence/unversioned-edits.ts';
import { cachedLog } from '../snapshot/history/cached-log.ts';
import { tipsOf } from '../snapshot/history/file-log.ts';
import { withoutSkipped } from '../snapshot/skipped-agents.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import { absolutePath, isUnversioned, refOfTarget, type Target } from '../snapshot/targets.ts';
import { pathsWritten } from '../store/activity.ts';
import { editsAt } from '../store/edits.ts';
import { getOrInsert, groupBy, unique } from '../util/collections.ts';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import { UserError } from '../util/errors.ts';
import { endOfSecond } from '../util/git-time.ts';
import { canonicalPath, isAbsolute, pathWithin } from '../util/paths.ts';
import { openScope } from './activity/scope.ts';
import type { Context } from './context.ts';
import { findElsewhere, holdsEdit, type Whereabouts } from './elsewhere.ts';
import { type EvidenceSummary, summarizeEvidence } from './evidence.ts';
import { findPurposes, readPrompt } from './reasons.ts';
import { type FileRequest, selectFiles } from './selection.ts';

/**
 * What became of an edit. `present` means that a file which git does not know holds it. `overwritten` means that no
 * commit, stash or uncommitted text of this repository holds any of it. `unknown` means that too little was recorded to
 * say, or that the edit was made in another clone.
 */
export type Fate = Whereabouts | 'committed' | 'present' | 'overwritten' | 'denied' | 'failed' | 'unknown';

export interface EditEntry {
  type: 'edit';
  time: number;
  /** The file that was asked about, or that was found in the folder. */
  path: string;
  edit: Edit;
  fate: Fate;
  /** The commits that hold the edit. */
  commits: Commit[];
  prompt: string | null;
  purpose: string | null;
  /** The edit's own lines, as far as they are known. With a search, only the matching lines are listed. */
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
  /** Who touched the file last in this change. */
  verdict: Verdict;
  /**
   * With a search, these lists hold only the matching lines. Without a search, they hold every changed line, but no
   * text.
   */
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

export interface HistoryRequest extends FileRequest {
  path: string;
  search?: string;
  /**
   * How many edits get their prompt and purpose, counting from the latest and skipping failed, denied and overwritten
   * ones. The default is every edit.
   */
  explained?: number;
}

/** The changes and edits of one file or of several. */
interface ChangesAndEdits {
  changes: BlamedChange[];
  edits: { path: string; edit: Candidate }[];
}

/** The lines of a text that is searched for, without their indentation. With none, everything matches. */
type Search = string[];

/**
 * Builds one timeline of edits and changes. With `search`, only who added and who removed that text, and `path` may be
 * a folder.
 */
export async function history(
  context: Context,
  request: HistoryRequest,
): Promise<{ history: History; evidence: EvidenceSummary }> {
  const { search = null } = request;
  const [{ snapshot, targets, commit }] = await selectFiles(context, request, [request.path]);
  const [first] = targets;
  const isFolder = first?.folder !== null;
  if (isFolder && search === null)
    throw new UserError(
      `${request.path} is a folder`,
      'Name one file in it, or give --grep TEXT to search all of them.',
    );
  const absolute = absolutePath(request.path, canonicalPath(request.folder));
  const name = (snapshot.repository && pathWithin(snapshot.repository.root, absolute)) ?? absolute;
  const path = first?.folder ?? first?.path ?? name;
  const sought: Search = search?.trim().split(/[^\S\n]*\n[^\S\n]*/) ?? [];
  const isFolderInGit = isFolder && !isAbsolute(path) && (!first || targets.some(({ mayBeInGit }) => mayBeInGit));
  const found =
    isFolderInGit && isInRepository(snapshot)
      ? [await findInFolder(snapshot, path, commit, sought)]
      : await Promise.all(targets.map((target) => findInFile(snapshot, target, sought)));
  const entries = await Promise.all(found.map((one) => listEntries(snapshot, commit, one, sought)));
  // Commit times are whole seconds, so a change is sorted after every edit of the same second.
  const timeOf = ({ type, time }: EditEntry | ChangeEntry): number =>
    type === 'change' ? endOfSecond(time) - 1 : time;
  const sorted = entries.flat().sort((a, b) => timeOf(a) - timeOf(b));
  explainEdits(
    snapshot,
    sorted.filter((entry) => entry.type === 'edit'),
    request.explained,
  );
  const versioned = isFolder ? isFolderInGit : !found[0]?.changes.some(isOutsideGit);
  return {
    history: { path, isFolder, versioned, search, entries: sorted },
    evidence: summarizeEvidence(snapshot),
  };
}

async function findInFile(snapshot: Snapshot, target: Target, sought: Search): Promise<ChangesAndEdits> {
  const { path, commit } = target;
  const gather = (changes: BlamedChange[], edits: Edit[]): ChangesAndEdits => ({
    changes,
    edits: sortEdits([...edits, ...changes.flatMap(({ verdicts }) => verdicts.edits)]).map((edit) => ({ path, edit })),
  });
  const tip = target.mayBeInGit && (commit ?? snapshot.repository?.head);
  const commits =
    isInRepository(snapshot) && tip ? await cachedLog(snapshot, logPaths, tip, [path], ['--follow', '-M']) : [];
  const refs = refsOfCommits(commits.map(({ id, files }) => ({ id, files: files.slice(0, 1) }))).reverse();
  // A file that git once tracked and now ignores is judged as unversioned, apart from its old commits.
  const isIgnored = !refs.at(-1)?.after && (!refs.length || target.bytes) && (await isUnversioned(snapshot, target));
  const changes = isIgnored ? [...refs, refOfTarget(target, null, 'unversioned')] : refs;
  if (!isInRepository(snapshot) || (isIgnored && refs.length === 0))
    return gather(await loadChanges(snapshot, { changes }), findUnversionedEdits(snapshot, path, { failedToo: true }));
  const uncommitted = commit ? undefined : { kind: 'worktree' as const, paths: [path] };
  const names = unique([path, ...refs.map(({ oldPath }) => oldPath)]);
  const recorded = (await Promise.all(names.map((name) => findRecordedPaths(snapshot, name)))).flat();
  return gather(
    await loadChanges(snapshot, {
      changes,
      uncommitted,
      tips: tipsOf(snapshot, commit),
      fileOf: () => path,
      record: 'history',
      lines: sought.length ? undefined : 'numbers',
    }),
    [
      ...withoutSkipped(snapshot.config, readOwnEdits(snapshot, recorded, { failedToo: true })),
      ...(await findCandidates(snapshot, names)).filter(({ content }) => content.form !== 'restore'),
    ],
  );
}

/**
 * Searches a folder's history for a text. Git picks the commits that may hold the text, so no other commit is judged.
 */
async function findInFolder(
  snapshot: RepoSnapshot,
  folder: string,
  commit: string | null,
  sought: Search,
): Promise<ChangesAndEdits> {
  const { repository, store } = snapshot;
  const tip = commit ?? repository.head;
  const [commits, { nameOf }] = await Promise.all([
    tip ? logChangesOfText(repository, [tip], folder, sought.filter(Boolean)) : [],
    openScope(snapshot, repository.root),
  ]);
  const isBelow = (name: string | null): boolean => name !== null && (!folder || pathWithin(folder, name) !== null);
  const recorded = pathsWritten(store).filter((path) => isBelow(nameOf(path)));
  const holding = editsAt(store, recorded, { failedToo: true }).filter((edit) =>
    isHit(searchEdit(edit, sought), sought),
  );
  const byName = [...groupBy(holding, ({ path }) => nameOf(path) ?? '')].map(async ([path, edits]) => {
    // A folder can have held another project, whose edits are no candidates.
    const own = readOwnEdits(snapshot, await findRecordedPaths(snapshot, path), { failedToo: true });
    const refused = withoutSkipped(snapshot.config, own.filter(wasRefused));
    const known = new Set([...refused, ...(await findCandidates(snapshot, [path]))].map(({ id }) => id));
    return edits.filter(({ id }) => known.has(id)).map((edit) => ({ path, edit }));
  });
  const edits = (await Promise.all(byName)).flat();
  const uncommitted = commit ? undefined : { kind: 'worktree' as const, paths: [folder] };
  const changes = refsOfCommits(commits.reverse());
  return { edits, changes: await loadChanges(snapshot, { changes, uncommitted, tips: tipsOf(snapshot, commit) }) };
}

async function listEntries(
  snapshot: Snapshot,
  commit: string | null,
  { changes, edits }: ChangesAndEdits,
  sought: Search,
): Promise<History['entries']> {
  const findHolders = <Change extends BlamedChange>(among: Change[], edit: Edit): Change[] =>
    among.filter(({ verdicts }) => holdsEdit(verdicts, edit));
  const hits = edits.flatMap(({ path, edit }) => {
    const found = searchEdit(edit, sought);
    return isHit(found, sought) ? { path, edit, ...found, here: findHolders(changes, edit) } : [];
  });
  const lost = hits.filter(({ edit, here }) => !wasRefused(edit) && here.length === 0);
  const elsewhere =
    isInRepository(snapshot) && !changes.some(isOutsideGit)
      ? await findElsewhere(
          snapshot,
          commit,
          unique(lost.map(({ path }) => path)),
          lost.map(({ edit }) => edit),
          'none',
        )
      : [];
  const roots = new Map<string, string | null>();
  const editEntries = hits.map(({ path, edit, added, removed, here }): EditEntry => {
    const away = here.length ? [] : findHolders(elsewhere, edit);
    const holders = here.length ? here : away.filter(({ place }) => place === 'elsewhere');
    const commits = holders.flatMap(({ verdicts }) => verdicts.change.commit ?? []);
    const fateHere = commits.length ? 'committed' : here.some(isOutsideGit) ? 'present' : 'uncommitted';
    const fate = here.length ? fateHere : (away[0]?.place ?? guessFate(snapshot, edit, roots));
    return { type: 'edit', time: edit.time, path, edit, fate, commits, prompt: null, purpose: null, added, removed };
  });
  const changeEntries = changes.filter((one) => !isOutsideGit(one)).map((one) => describeChange(snapshot, one, sought));
  return [...editEntries, ...changeEntries.filter((entry) => isHit(entry, sought))];
}

function explainEdits(snapshot: Snapshot, edits: EditEntry[], latest: number | undefined): void {
  const standing = edits.filter(({ fate }) => !['failed', 'denied', 'overwritten'].includes(fate));
  const prompts = new Map<string | null, string | null>();
  const explained = latest === undefined ? edits : standing.slice(Math.max(0, standing.length - latest));
  const subjects = explained.map(
    (entry) => ({ entry, edit: entry.edit, actor: 'claude', time: entry.time, commit: null, shared: null }) as const,
  );
  for (const [{ entry, edit }, purpose] of findPurposes(snapshot, subjects)) {
    entry.prompt = getOrInsert(prompts, edit.prompt, () => readPrompt(snapshot, { edit, shared: null }));
    entry.purpose = purpose;
  }
}

/** Works out what became of an edit that no change holds. `roots` keeps the checkout that each path lies in. */
function guessFate({ repository, worktrees }: Snapshot, edit: Edit, roots: Map<string, string | null>): Fate {
  if (wasRefused(edit)) return edit.outcome;
  const root = findEnclosingRepository(edit.path, [], roots);
  const isInOtherClone =
    repository && root && !worktrees.includes(root) && !edit.path.startsWith(`${repository.root}/`);
  return edit.outcome === 'ok' && listEditRows(edit.content).flat().length && !isInOtherClone
    ? 'overwritten'
    : 'unknown';
}

function describeChange({ gate }: Snapshot, file: BlamedChange, sought: Search): ChangeEntry {
  const { ref, verdicts } = file;
  const { commit, modified, authored } = verdicts.change;
  // A search must not see what the reader may not, or its hits would give a secret away letter by letter.
  const isWithheld = gate.withholds(ref.path) || gate.withholds(ref.oldPath);
  const pick = (changed: BlamedChange['removedLines'], whole: string[]): ChangeEntry['added'] => {
    const needsTexts = !isWithheld && changed.length > 0 && sought.length > 0;
    const texts = needsTexts ? gate.redactCode(whole) : [];
    return changed
      .filter(({ number }) => isPartOf(sought, texts, number - 1))
      .map(({ number, verdict }) => ({ text: texts[number - 1] ?? '', verdict }));
  };
  return {
    type: 'change',
    time: modified ?? authored,
    commit,
    status: ref.status ?? 'modified',
    path: ref.path,
    oldPath: ref.oldPath,
    verdict: verdicts.last(),
    added: pick(file.lines, file.after),
    removed: pick(file.removedLines, file.before),
  };
}

function searchEdit({ content }: Edit, sought: Search): Pick<EditEntry, 'added' | 'removed'> {
  const hunks = listEditRows(content);
  const pick = (sign: string): string[] =>
    hunks.flatMap((hunk) => {
      const rows = hunk.filter((row) => row[0] === sign || row[0] === ' ');
      const texts = rows.map((row) => row.slice(1));
      return texts.filter((_, index) => rows[index]?.[0] === sign && isPartOf(sought, texts, index));
    });
  return { added: pick('+'), removed: pick('-') };
}

/** Whether the line at `index` is part of an occurrence of the search text, which may span several lines. */
function isPartOf(sought: Search, texts: readonly string[], index: number): boolean {
  if (sought.length <= 1) return (texts[index] ?? '').includes(sought[0] ?? '');
  const startsAt = (start: number): boolean =>
    sought.every((piece, step) => {
      const text = texts[start + step]?.trim();
      return step === 0 ? text?.endsWith(piece) : step === sought.length - 1 ? text?.startsWith(piece) : text === piece;
    });
  return sought.some((_, step) => startsAt(index - step));
}

function isHit({ added, removed }: { added: unknown[]; removed: unknown[] }, sought: Search): boolean {
  return sought.length === 0 || added.length + removed.length > 0;
}

function wasRefused(edit: Edit): edit is Edit & { outcome: 'denied' | 'failed' } {
  return edit.outcome === 'denied' || edit.outcome === 'failed';
}

function isOutsideGit({ verdicts }: BlamedChange): boolean {
  return verdicts.change.kind === 'unversioned';
}
