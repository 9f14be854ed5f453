import { setImmediate } from 'node:timers/promises';
import { groupIntoHunks, type UnifiedHunk } from '../../diff/unified.ts';
import { findBranchRange } from '../../git/changes/branch-range.ts';
import { type Range, resolveRange } from '../../git/changes/diff.ts';
import { findWebUrl } from '../../git/remote/web-url.ts';
import { FETCH_HISTORY } from '../../git/repository.ts';
import { listDirtySubmodules } from '../../git/working-tree/submodules.ts';
import { isAgent } from '../../model/agent.ts';
import type { ChangeRef, FileStatus } from '../../model/change-ref.ts';
import { type Contribution, listAgentVerdicts, listDistinctVerdicts } from '../../model/contributors.ts';
import type { ReportScope } from '../../model/report-scope.ts';
import { sessionOf } from '../../model/session.ts';
import type { BlamedLine, Verdict } from '../../model/verdict.ts';
import { type BlamedChange, loadChanges } from '../../pipeline/load-changes.ts';
import { loadTraits, type PathTraits } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { maxBy, unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import type { Context, Request } from '../context.ts';
import { rankContributors } from '../contributors.ts';
import { type EvidenceSummary, summarizeEvidence } from '../evidence.ts';
import { findPurposes } from '../reasons.ts';
import { type Concern, findConcerns } from './concerns.ts';
import { type Selection, selectPaths } from './selection.ts';
import { isTestFile } from './tests.ts';

export interface ReportRequest extends Request, Selection {
  /** The default is what is staged, or the working tree if nothing is. */
  of?: ReportScope;
  /**
   * Asks for a count of the surprises of the report's sessions. `unmentioned` counts those that no commit hook has
   * mentioned yet. `if-staged` counts the unseen ones, but only in a report on staged changes.
   */
  countSurprises?: 'unmentioned' | 'if-staged';
  /** Skips the slow lookups, such as who wrote the lines that an agent removed. It cannot go with `withPatch`. */
  isQuick?: boolean;
  withPatch?: boolean;
}

export interface ReportedFile {
  path: string;
  /** Differs from `path` for a rename. */
  oldPath: string;
  status: FileStatus;
  binary: boolean;
  /** A lock file, or one that git's attributes call generated or vendored. */
  generated: boolean;
  /** A git filter hides the file's text, so the file counts as binary. */
  filtered: boolean;
  /** For a binary file: a verdict on each commit's change to it. */
  wholeChanges: Verdict[];
  /** The added lines, numbered as in the new text. */
  lines: BlamedLine[];
  /** One verdict for each removed line. */
  removed: Verdict[];
  lastTouched: Verdict;
}

export interface ReportedHunk extends Omit<UnifiedHunk, 'rows'> {
  /** A row's verdict says who added or removed it, and is null for context. */
  rows: { sign: ' ' | '-' | '+'; text: string; verdict: Verdict | null }[];
}

export interface Report {
  scope: 'staged' | 'worktree' | 'range';
  range: (Range & { name: string }) | null;
  /** In git's order. */
  files: ReportedFile[];
}

export interface ReportResult extends Report {
  /** What the report was narrowed down to: the paths as they were given, and the session's full id. */
  paths: string[];
  session: string | null;
  /** The agents' sessions that touched a file in any way, the largest first. */
  sessions: Contribution[];
  /** When nothing is uncommitted: the range with the commits of the current branch, if it has any of its own. */
  branchRange: string | null;
  /** The concerns of each file that has any. */
  concerns: Map<ReportedFile, Concern[]>;
  /** `colour` is what git's settings say of diffs; null leaves it to the terminal. */
  patch: {
    hunks: Map<ReportedFile, ReportedHunk[]>;
    purposes: Map<Verdict, string | null>;
    colour: boolean | null;
  } | null;
  /** In a report on the working tree: the submodules with changes of their own, which it leaves out. */
  dirtySubmodules: string[];
  unseenSurprises: number | null;
  webUrl: string | null;
  evidence: EvidenceSummary;
}

export async function report(context: Context, request: ReportRequest): Promise<ReportResult> {
  const snapshot = await context.repoSnapshot(request, 'report');
  const { config, repository } = snapshot;
  const { folder, paths = [], countSurprises, isQuick } = request;
  const isChosenPath = selectPaths(repository.root, folder, paths);
  const isChosen = ({ path, oldPath }: ChangeRef): boolean => isChosenPath(path) || isChosenPath(oldPath);
  // Test files outside the chosen paths are loaded too, so that a test which was moved there does not count as deleted.
  const includes = (ref: ChangeRef): boolean => isChosen(ref) || isTestFile(ref.path);
  // The evidence is summarized while git is listing the changes.
  const [{ scope, range, changes }, evidence] = await Promise.all([
    selectChanges(snapshot, request, includes, isChosen),
    setImmediate().then(() => summarizeEvidence(snapshot)),
  ]);
  if (range && repository.shallow)
    context.warn(
      `this clone is shallow, so older history is missing and its lines count in the oldest commit. ${FETCH_HISTORY}`,
    );
  const traits = await loadTraits(
    snapshot,
    changes.map(({ ref }) => ref.path),
  );
  const whole = changes
    .filter(({ ref }) => isChosen(ref))
    .map((change) => ({ change, file: describeFile(change, traits(change.ref.path)) }));
  const session =
    request.session === undefined
      ? null
      : await (await import('../session/shared.ts')).resolveSession(
          snapshot,
          folder,
          request.session,
          listDistinctVerdicts(whole.map(({ file }) => file)),
        );
  const isOwn = (verdict: Verdict): boolean => (session === null ? isAgent(verdict) : sessionOf(verdict) === session);
  const byFile = new Map(
    whole.flatMap(({ file, change }) =>
      (session === null ? [file] : keepOnly(file, isOwn)).map((one) => [one, change]),
    ),
  );
  const files = [...byFile.keys()];
  const counted = changes.filter(({ ref }) => !traits(ref.path).generated);
  const concerns = await findConcerns(snapshot, range ? range.base : repository.head, counted, { isQuick, isOwn });
  const sessions = rankContributors(snapshot, files.flatMap(listAgentVerdicts), { bySession: true });
  const ids = unique(sessions.flatMap(({ verdict }) => (verdict.edit && sessionOf(verdict)) ?? []));
  const isCounted = ids.length > 0 && (countSurprises === 'unmentioned' || (countSurprises && scope === 'staged'));
  const surprises = isCounted ? await import('../activity/surprises.ts') : null;
  const tracked = new Set(
    scope === 'staged' ? changes.flatMap(({ ref }) => (ref.status === 'deleted' ? [] : ref.path)) : [],
  );
  const unseenSurprises =
    surprises &&
    (await surprises.countUnseenSurprises(snapshot, ids, { once: countSurprises === 'unmentioned', tracked }));
  const isClean = files.length === 0 && !range && !isQuick && paths.length === 0 && session === null;
  return {
    scope,
    range,
    files,
    paths,
    session,
    sessions,
    branchRange: isClean ? await findBranchRange(repository) : null,
    concerns: new Map(
      [...byFile].flatMap(([file, change]) => (concerns.has(change) ? [[file, concerns.get(change) ?? []]] : [])),
    ),
    patch: request.withPatch ? describePatch(snapshot, byFile, session) : null,
    dirtySubmodules: scope === 'worktree' ? await listDirtySubmodules(repository) : [],
    unseenSurprises,
    webUrl: findWebUrl(config),
    evidence,
  };
}

function describePatch(
  snapshot: RepoSnapshot,
  files: Map<ReportedFile, BlamedChange>,
  session: string | null,
): ReportResult['patch'] {
  const { config } = snapshot;
  // A session's hunk is shown whole, so that others' lines in it keep their names.
  const isShown = ({ rows }: ReportedHunk): boolean =>
    session === null || rows.some(({ verdict }) => verdict && sessionOf(verdict) === session);
  const hunks = new Map([...files].map(([file, change]) => [file, listHunks(change).filter(isShown)]));
  const inRows = [...hunks.values()].flat().flatMap(({ rows }) => rows.flatMap(({ verdict }) => verdict ?? []));
  const verdicts = unique([...inRows, ...[...files.keys()].map(({ lastTouched }) => lastTouched)]);
  const setting = (config.get('color.diff') ?? config.get('color.ui'))?.at(-1)?.toLowerCase() ?? '';
  return {
    hunks,
    purposes: findPurposes(snapshot, verdicts),
    colour: setting === 'always' || (/^(?:never|false|no|off|0)$/.test(setting) ? false : null),
  };
}

async function selectChanges(
  snapshot: RepoSnapshot,
  { of, isQuick }: Pick<ReportRequest, 'of' | 'isQuick'>,
  includes: (ref: ChangeRef) => boolean,
  isChosen: (ref: ChangeRef) => boolean,
): Promise<Omit<Report, 'files'> & { changes: BlamedChange[] }> {
  if (typeof of === 'object') {
    const range = { ...(await resolveRange(snapshot.repository, of.range)), name: of.range };
    return { scope: 'range', range, changes: await loadChanges(snapshot, { range, includes, record: 'range' }) };
  }
  if (snapshot.repository.bare)
    throw new UserError('there is no working tree here', 'Name a range, such as `cc-blame report main..topic`.');
  const kind = of === 'worktree' ? of : 'index';
  const lines = isQuick ? 'changed' : undefined;
  const changes = await loadChanges(snapshot, { uncommitted: { kind }, includes, lines, record: kind });
  return of || changes.some(({ ref }) => isChosen(ref))
    ? { scope: of ?? 'staged', range: null, changes }
    : selectChanges(snapshot, { of: 'worktree' }, includes, isChosen);
}

function describeFile(change: BlamedChange, { generated, filtered }: PathTraits): ReportedFile {
  const { ref, binary, lines, removedLines, verdicts, steps } = change;
  const { path, oldPath, status = 'modified' } = ref;
  const removed = removedLines.map(({ verdict }) => verdict);
  const wholeChanges = binary ? steps.map((step) => step.last()) : [];
  return {
    path,
    oldPath,
    status,
    binary,
    generated,
    filtered,
    wholeChanges,
    lines,
    removed,
    lastTouched: verdicts.last(),
  };
}

/**
 * Returns a list with the file narrowed to one session's changes, or an empty list if the session did not change the
 * file.
 */
function keepOnly(file: ReportedFile, isOwn: (verdict: Verdict) => boolean): ReportedFile[] {
  const lastTouched = maxBy(listAgentVerdicts(file).filter(isOwn), ({ time }) => time);
  const [removed, wholeChanges] = [file.removed.filter(isOwn), file.wholeChanges.filter(isOwn)];
  const lines = file.lines.filter(({ verdict }) => isOwn(verdict));
  return lastTouched ? [{ ...file, lines, removed, wholeChanges, lastTouched }] : [];
}

/** Lists the hunks of a file's change as git's diff shows it. */
function listHunks({ ranges, before, after, lines, removedLines }: BlamedChange): ReportedHunk[] {
  const [added, removed] = [lines, removedLines].map(
    (side) => new Map(side.map(({ number, verdict }) => [number - 1, verdict])),
  );
  return groupIntoHunks(ranges, after.length).map((hunk) => ({
    ...hunk,
    rows: hunk.rows.map(({ sign, index }) => {
      const [texts, verdicts] = sign === '-' ? [before, removed] : [after, added];
      return { sign, text: texts[index] ?? '', verdict: verdicts?.get(index) ?? null };
    }),
  }));
}
