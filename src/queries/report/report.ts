import { type UnifiedHunk, unifiedHunks } from '../../diff/unified.ts';
import { type Range, resolveRange } from '../../git/changes/diff.ts';
import { findWebUrl } from '../../git/remote/web-url.ts';
import { listDirtySubmodules } from '../../git/working-tree/submodules.ts';
import { isAgent } from '../../model/agent.ts';
import type { FileStatus } from '../../model/change-ref.ts';
import { agentVerdicts, type Contribution, verdictsIn, verdictsOf } from '../../model/contributors.ts';
import type { BlamedLine, Verdict } from '../../model/verdict.ts';
import { type FileChange, loadChanges } from '../../pipeline/load-changes.ts';
import { type PathTraits, traitsOf } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { hasOtherAgents } from '../../store/coverage.ts';
import { UserError } from '../../util/errors.ts';
import type { Context, Request } from '../context.ts';
import { contributorsOf } from '../contributors.ts';
import { type EvidenceSummary, summarizeEvidence } from '../evidence.ts';
import { purposeOf } from '../reasons.ts';
import { type Concern, findConcerns } from './concerns.ts';

export interface ReportRequest extends Request {
  /** The default is what is staged, or the working tree if nothing is. */
  of?: 'staged' | 'worktree' | { range: string };
  /** Which surprises to count: for a commit hook those that no hook has mentioned, else the unseen if any is staged. */
  countSurprises?: 'unmentioned' | 'if-staged';
  /** Leave out what takes long to find: whose lines were removed. */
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
  /** A git filter hides its text, so it counts as binary. */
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
  /** The sessions that touched a file in any way, and those that added lines. */
  sessions: { touching: Contribution[]; adding: Contribution[] };
  /** For the files that have any. */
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
  /** Whether those may be another agent's than Claude's. */
  hasOtherAgents: boolean;
  webUrl: string | null;
  evidence: EvidenceSummary;
}

export async function report(context: Context, request: ReportRequest): Promise<ReportResult> {
  const snapshot = await context.repoSnapshot(request, 'report');
  const { store, config } = snapshot;
  const { scope, range, changes } = await selectChanges(snapshot, request);
  const traits = await traitsOf(
    snapshot,
    changes.map(({ ref }) => ref.path),
  );
  const byFile = new Map(changes.map((change) => [describeFile(change, traits(change.ref.path)), change]));
  const files = [...byFile.keys()];
  const counted = changes.filter(({ ref }) => !traits(ref.path).generated);
  const concerns = await findConcerns(snapshot, range ? range.base : snapshot.repository.head, counted, request);
  const { countSurprises } = request;
  const isCounted = countSurprises === 'unmentioned' || (countSurprises && scope === 'staged');
  const surprises = isCounted ? await import('../activity/surprises.ts') : null;
  const unseenSurprises =
    surprises && (await surprises.countUnseenSurprises(snapshot, { once: countSurprises === 'unmentioned' }));
  return {
    scope,
    range,
    files,
    sessions: {
      touching: contributorsOf(snapshot, files.flatMap(agentVerdicts)),
      adding: contributorsOf(snapshot, verdictsOf(files).filter(isAgent)),
    },
    concerns: new Map(
      [...byFile].flatMap(([file, change]) => (concerns.has(change) ? [[file, concerns.get(change) ?? []]] : [])),
    ),
    patch: request.withPatch ? describePatch(snapshot, byFile) : null,
    dirtySubmodules: scope === 'worktree' ? await listDirtySubmodules(snapshot.repository) : [],
    unseenSurprises,
    hasOtherAgents: Boolean(unseenSurprises) && hasOtherAgents(store),
    webUrl: findWebUrl(config),
    evidence: summarizeEvidence(snapshot),
  };
}

function describePatch(snapshot: RepoSnapshot, files: Map<ReportedFile, FileChange>): ReportResult['patch'] {
  const { config } = snapshot;
  const setting = (config.get('color.diff') ?? config.get('color.ui'))?.at(-1)?.toLowerCase() ?? '';
  return {
    hunks: new Map([...files].map(([file, change]) => [file, listHunks(change)])),
    purposes: new Map(verdictsIn([...files.keys()]).map((verdict) => [verdict, purposeOf(snapshot, verdict)])),
    colour: setting === 'always' || (/^(?:never|false|no|off|0)$/.test(setting) ? false : null),
  };
}

async function selectChanges(
  snapshot: RepoSnapshot,
  { of }: Pick<ReportRequest, 'of'>,
): Promise<Omit<Report, 'files'> & { changes: FileChange[] }> {
  if (typeof of === 'object') {
    const range = { ...(await resolveRange(snapshot.repository, of.range)), name: of.range };
    return { scope: 'range', range, changes: await loadChanges(snapshot, { range }) };
  }
  if (snapshot.repository.bare)
    throw new UserError('there is no working tree here', 'Name a range, such as `cc-blame report main..topic`.');
  const changes = await loadChanges(snapshot, { uncommitted: { kind: of === 'worktree' ? of : 'index' } });
  return of || changes.length
    ? { scope: of ?? 'staged', range: null, changes }
    : selectChanges(snapshot, { of: 'worktree' });
}

function describeFile(change: FileChange, { generated, filtered }: PathTraits): ReportedFile {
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

/** A file's change as git's diff shows it. */
function listHunks({ ranges, before, after, lines, removedLines }: FileChange): ReportedHunk[] {
  const [added, removed] = [lines, removedLines].map(
    (side) => new Map(side.map(({ number, verdict }) => [number - 1, verdict])),
  );
  return unifiedHunks(ranges, after.length).map((hunk) => ({
    ...hunk,
    rows: hunk.rows.map(({ sign, index }) => {
      const [texts, verdicts] = sign === '-' ? [before, removed] : [after, added];
      return { sign, text: texts[index] ?? '', verdict: verdicts?.get(index) ?? null };
    }),
  }));
}
