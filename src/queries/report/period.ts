import { resolveRange } from '../../git/changes/diff.ts';
import { resolveCommit } from '../../git/repository.ts';
import { agentOf } from '../../model/agent.ts';
import { sessionOf } from '../../model/session.ts';
import { linesIn, type Tally, tally } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { getOrInsert, groupBy, unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import type { Context, Request } from '../context.ts';
import { rankContributors } from '../contributors.ts';
import { type EvidenceSummary, summarizeEvidence } from '../evidence.ts';
import { resolveBlameOptions } from '../selection.ts';
import { findLinesOfPeriod, type Lines, type Period, type Progress } from './period-lines.ts';
import { type Selection, selectPaths } from './selection.ts';

export type Grouping = 'month' | 'person' | 'agent' | 'model' | 'session';

export interface PeriodRequest extends Request, Period, Selection {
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
  /** The lines of generated files, which are in no group and not in the total. */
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

/** Counts how many lines were written in a period, and how many of them still stand. */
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
  const options = await resolveBlameOptions(snapshot, { folder: request.folder });
  const isChosen = selectPaths(repository.root, request.folder, request.paths);
  const lines = await findLinesOfPeriod(snapshot, range, request, options, onProgress, isChosen);
  const { counted, generated } =
    request.session === undefined ? lines : await keepSession(snapshot, request.folder, request.session, lines);

  const keys = new Map<Verdict, string | null>();
  const keyOf = (verdict: Verdict): string | null => getOrInsert(keys, verdict, () => KEYS[by](verdict));
  const surviving = groupBy(counted.surviving, keyOf);
  const groups = [...groupBy(counted.written, keyOf)].map(([key, written]) => ({
    key,
    purpose: by === 'session' && key !== null ? (rankContributors(snapshot, written)[0]?.prompt ?? null) : null,
    ...tallySurvival({ written, surviving: surviving.get(key) ?? [] }),
  }));
  const size = ({ key, written }: PeriodGroup): number => (by === 'month' || key === null ? 0 : linesIn(written));
  return {
    by,
    since,
    until,
    end: range.end,
    groups: groups.sort((a, b) => size(b) - size(a) || ((a.key ?? '') < (b.key ?? '') ? -1 : 1)),
    total: tallySurvival(counted),
    generated: tallySurvival(generated),
    verdicts: unique(counted.written),
    evidence: summarizeEvidence(snapshot),
  };
}

async function keepSession(
  snapshot: RepoSnapshot,
  folder: string,
  spelled: string,
  { counted, generated }: { counted: Lines; generated: Lines },
): Promise<{ counted: Lines; generated: Lines }> {
  const { resolveSession } = await import('../session/shared.ts');
  const session = await resolveSession(snapshot, folder, spelled, unique(counted.written));
  const keep = (verdicts: Verdict[]): Verdict[] => verdicts.filter((verdict) => sessionOf(verdict) === session);
  const narrow = ({ written, surviving }: Lines): Lines => ({ written: keep(written), surviving: keep(surviving) });
  return { counted: narrow(counted), generated: narrow(generated) };
}

function tallySurvival({ written, surviving }: Lines): Survival {
  return { written: tally(written), surviving: tally(surviving) };
}
