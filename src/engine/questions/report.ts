import { findWebUrl } from '../../git/web-url.ts';
import { type Contributor, claudeVerdicts, verdictsOf } from '../../model/contributors.ts';
import { isClaude } from '../../model/verdict.ts';
import type { RepoSnapshot } from '../../pipeline/snapshot.ts';
import { contributorsOf } from '../../queries/contributors.ts';
import type { Report } from '../../queries/report/files.ts';
import { reportUncommitted } from '../../queries/report/uncommitted.ts';
import { type EvidenceSummary, evidenceSummary } from '../../store/coverage.ts';
import { UserError } from '../../util/errors.ts';
import type { Context, Request } from '../context.ts';

export interface ReportRequest extends Request {
  /** The default is what is staged, or the working tree if nothing is. */
  of?: 'staged' | 'worktree' | { range: string };
  /** When to count the surprises that have not been seen. The default is never. */
  countSurprises?: 'always' | 'if-staged';
}

export interface ReportResult extends Report {
  /** Claude's sessions that touched a file in any way, and those that added lines. */
  sessions: { touching: Contributor[]; adding: Contributor[] };
  unseenSurprises: number | null;
  webUrl: string | null;
  evidence: EvidenceSummary;
}

export async function report(context: Context, request: ReportRequest): Promise<ReportResult> {
  const snapshot = await context.repoSnapshot(request, 'report');
  const { store, config, environment } = snapshot;
  const found = await reportOn(snapshot, request);
  const { countSurprises } = request;
  const isCounted = countSurprises === 'always' || (countSurprises && found.scope === 'staged');
  const surprises = isCounted ? await import('../../queries/activity/surprises.ts') : null;
  return {
    ...found,
    sessions: {
      touching: contributorsOf(store, found.files.flatMap(claudeVerdicts)),
      adding: contributorsOf(store, verdictsOf(found.files).filter(isClaude)),
    },
    unseenSurprises: surprises && (await surprises.countUnseenSurprises(snapshot)),
    webUrl: findWebUrl(config),
    evidence: evidenceSummary(store, environment),
  };
}

async function reportOn(snapshot: RepoSnapshot, { of }: ReportRequest): Promise<Report> {
  if (typeof of === 'object') return (await import('../../queries/report/range.ts')).reportRange(snapshot, of.range);
  if (snapshot.repository.bare)
    throw new UserError('there is no working tree here', 'Name a range, such as `cc-blame report main..topic`.');
  const first = await reportUncommitted(snapshot, of ?? 'staged');
  return of || first.files.length > 0 ? first : reportUncommitted(snapshot, 'worktree');
}
