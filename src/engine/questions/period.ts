import { resolveRange } from '../../git/changes/diff.ts';
import { resolveCommit } from '../../git/repository.ts';
import { agentOf } from '../../model/agent.ts';
import { sessionOf } from '../../model/session.ts';
import { type Tally, tally } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { contributorsOf } from '../../queries/contributors.ts';
import { type Lines, linesOfPeriod, type Period, type Progress } from '../../queries/report/period.ts';
import { entry, groupBy, unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import type { Context, Request } from '../context.ts';
import { type EvidenceSummary, evidenceOf } from '../evidence.ts';
import { blameOptionsOf } from '../selection.ts';

export type Grouping = 'month' | 'person' | 'agent' | 'model' | 'session';

export interface PeriodRequest extends Request, Period {
  by: Grouping;
  /** Only these commits. The default is all behind HEAD. */
  range?: string;
  onProgress?: Progress;
}

export interface Survival {
  written: Tally;
  surviving: Tally;
}

export interface PeriodGroup extends Survival {
  /** Null for the lines that have no agent, model or session. */
  key: string | null;
  /** For a session: what most of its lines were for. */
  purpose: string | null;
}

export interface PeriodResult extends Period {
  by: Grouping;
  /** The commit in which lines survive. */
  end: string;
  /** Months in order; any other group with the most lines first, and null last. */
  groups: PeriodGroup[];
  total: Survival;
  /** They are in no group, and not in the total. */
  generated: Survival;
  /** Each verdict that the counts rest on, once. */
  verdicts: Verdict[];
  evidence: EvidenceSummary;
}

const KEYS: Record<Grouping, (verdict: Verdict) => string | null> = {
  month: ({ time }) => `${new Date(time).getFullYear()}-${String(new Date(time).getMonth() + 1).padStart(2, '0')}`,
  person: ({ author, shared }) => (shared && !shared.isNote && shared.by.name) || author.name || author.email,
  agent: (verdict) => (verdict.actor === 'unknown' ? null : (agentOf(verdict) ?? verdict.tool)),
  model: ({ model }) => model,
  session: sessionOf,
};

/** How many lines were written in a period, and how many of them still stand. */
export async function period(context: Context, request: PeriodRequest): Promise<PeriodResult> {
  const snapshot = await context.repoSnapshot(request, 'report');
  const { repository } = snapshot;
  const { by, since, until, onProgress = () => {} } = request;
  if (!repository.head && request.range === undefined)
    throw new UserError('this repository has no commits yet', '`cc-blame report` shows what is about to be committed.');
  if (repository.shallow)
    context.warn(
      'this clone is shallow, so older lines count in its oldest commit; `git fetch --unshallow` cures that',
    );
  const range =
    request.range === undefined
      ? { base: null, end: await resolveCommit(repository, 'HEAD') }
      : await resolveRange(repository, request.range);
  const options = await blameOptionsOf(snapshot, { folder: request.folder });
  const { counted, generated } = await linesOfPeriod(snapshot, range, request, options, onProgress);

  const keys = new Map<Verdict, { key: string | null }>();
  const keyOf = (verdict: Verdict): string | null => entry(keys, verdict, () => ({ key: KEYS[by](verdict) })).key;
  const surviving = groupBy(counted.surviving, keyOf);
  const groups = [...groupBy(counted.written, keyOf)].map(([key, written]) => ({
    key,
    purpose: by === 'session' && key !== null ? (contributorsOf(snapshot, written)[0]?.prompt ?? null) : null,
    ...survivalOf({ written, surviving: surviving.get(key) ?? [] }),
  }));
  const size = ({ key, written }: PeriodGroup): number => (by === 'month' || key === null ? 0 : written.total);
  return {
    by,
    since,
    until,
    end: range.end,
    groups: groups.sort((a, b) => size(b) - size(a) || ((a.key ?? '') < (b.key ?? '') ? -1 : 1)),
    total: survivalOf(counted),
    generated: survivalOf(generated),
    verdicts: unique(counted.written),
    evidence: evidenceOf(snapshot),
  };
}

function survivalOf({ written, surviving }: Lines): Survival {
  return { written: tally(written), surviving: tally(surviving) };
}
