import { findWebUrl } from '../../git/remote/web-url.ts';
import { listDirtySubmodules } from '../../git/working-tree/submodules.ts';
import { isAgent } from '../../model/agent.ts';
import { agentVerdicts, type Contribution, verdictsIn, verdictsOf } from '../../model/contributors.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { hasOtherAgents } from '../../store/coverage.ts';
import { UserError } from '../../util/errors.ts';
import type { Context, Request } from '../context.ts';
import { contributorsOf } from '../contributors.ts';
import { type EvidenceSummary, summarizeEvidence } from '../evidence.ts';
import { purposeOf } from '../reasons.ts';
import { type Concern, findConcerns } from './concerns.ts';
import type { Report, ReportedFile } from './files.ts';
import { hunksOf, type ReportedHunk } from './hunks.ts';
import { reportUncommitted } from './uncommitted.ts';

export interface ReportRequest extends Request {
  /** The default is what is staged, or the working tree if nothing is. */
  of?: 'staged' | 'worktree' | { range: string };
  /** Which surprises to count: for a commit hook those that no hook has mentioned, else the unseen if any is staged. */
  countSurprises?: 'unmentioned' | 'if-staged';
  /** Leave out what takes long to find: whose lines were removed. */
  isQuick?: boolean;
  withPatch?: boolean;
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
  const found = await reportOn(snapshot, request);
  const { countSurprises } = request;
  const isCounted = countSurprises === 'unmentioned' || (countSurprises && found.scope === 'staged');
  const surprises = isCounted ? await import('../activity/surprises.ts') : null;
  const unseenSurprises =
    surprises && (await surprises.countUnseenSurprises(snapshot, { once: countSurprises === 'unmentioned' }));
  return {
    ...found,
    sessions: {
      touching: contributorsOf(snapshot, found.files.flatMap(agentVerdicts)),
      adding: contributorsOf(snapshot, verdictsOf(found.files).filter(isAgent)),
    },
    concerns: await findConcerns(snapshot, found, request),
    patch: request.withPatch ? patchOf(snapshot, found) : null,
    dirtySubmodules: found.scope === 'worktree' ? await listDirtySubmodules(snapshot.repository) : [],
    unseenSurprises,
    hasOtherAgents: Boolean(unseenSurprises) && hasOtherAgents(store),
    webUrl: findWebUrl(config),
    evidence: summarizeEvidence(snapshot),
  };
}

function patchOf(snapshot: RepoSnapshot, { files }: Report): ReportResult['patch'] {
  const { config } = snapshot;
  const setting = (config.get('color.diff') ?? config.get('color.ui'))?.at(-1)?.toLowerCase() ?? '';
  return {
    hunks: new Map(files.map((file) => [file, hunksOf(file)])),
    purposes: new Map(verdictsIn(files).map((verdict) => [verdict, purposeOf(snapshot, verdict)])),
    colour: setting === 'always' || (/^(?:never|false|no|off|0)$/.test(setting) ? false : null),
  };
}

async function reportOn(snapshot: RepoSnapshot, { of }: ReportRequest): Promise<Report> {
  if (typeof of === 'object') return (await import('./range.ts')).reportRange(snapshot, of.range);
  if (snapshot.repository.bare)
    throw new UserError('there is no working tree here', 'Name a range, such as `cc-blame report main..topic`.');
  const first = await reportUncommitted(snapshot, of ?? 'staged');
  return of || first.files.length > 0 ? first : reportUncommitted(snapshot, 'worktree');
}
