import { groupCopies, type WrittenLine } from '../../attribution/copies.ts';
import type { BlameOptions } from '../../git/blame/blame.ts';
import { refsOfCommits } from '../../git/changes/change-refs.ts';
import type { Range } from '../../git/changes/diff.ts';
import { resolveRange } from '../../git/changes/diff.ts';
import { logPaths, maxAge } from '../../git/log.ts';
import { resolveCommit } from '../../git/repository.ts';
import { listTree } from '../../git/working-tree/files.ts';
import { agentOf } from '../../model/agent.ts';
import { keyOf } from '../../model/change-ref.ts';
import { sessionOf } from '../../model/session.ts';
import { linesIn, type Tally, tally } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { loadChanges } from '../../pipeline/load-changes.ts';
import { loadTraits } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { chunks, getOrInsert, groupBy, unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { earliestCommitAfter } from '../../util/git-time.ts';
import type { Context, Request } from '../context.ts';
import { rankContributors } from '../contributors.ts';
import { type EvidenceSummary, summarizeEvidence } from '../evidence.ts';
import { resolveBlameOptions } from '../selection.ts';
import { type Selection, selectPaths } from './selection.ts';
import { findStandingLines } from './standing-lines.ts';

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

export interface Period {
  /** Both ends count. Null leaves that side open. */
  since: number | null;
  until: number | null;
}

/** One verdict for each line. */
export interface Lines {
  written: Verdict[];
  /** The written lines that the last commit still has. */
  surviving: Verdict[];
}

export type Progress = (what: string, done: number, total: number) => void;

interface DatedLine extends WrittenLine {
  stands: boolean;
}

/** A batch has few enough files for git to take their paths as arguments, and for their lines to fit in memory. */
const FILES_AT_ONCE = 100;

/**
 * Finds the committed lines whose verdicts are dated within a period. A line in a copied commit, such as a cherry-pick,
 * counts once.
 */
async function findLinesOfPeriod(
  snapshot: RepoSnapshot,
  { base, end }: Range,
  { since, until }: Period,
  options: BlameOptions,
  progress: Progress,
  isChosen: (path: string) => boolean,
): Promise<{ counted: Lines; generated: Lines }> {
  const { repository } = snapshot;
  const age = since === null ? [] : [maxAge(earliestCommitAfter(since))];
  const [commits, tree] = await Promise.all([
    logPaths(repository, base ? `${base}..${end}` : end, [''], ['-M', '--date-order', '--reverse', ...age]),
    listTree(repository, end),
  ]);
  const refs = refsOfCommits(commits).filter(({ after, path }) => after && isChosen(path));
  const traits = await loadTraits(snapshot, unique(refs.map(({ path }) => path)));
  const files = [...groupBy(refs, ({ path }) => path)].filter(([path]) => !traits(path).filtered);

  // Blame stops at the oldest commit of the period. That limit, unlike "a week ago", stays the same between runs, so
  // the cache keeps working.
  const oldest = commits.reduce((first, { committed }) => Math.min(first, committed), Infinity);
  const present = new Map(files.flatMap(([path]) => (tree.has(path) ? [[path, tree.get(path) as string]] : [])));
  const blameOptions = { ...options, flags: [...options.flags, ...(since === null ? [] : [maxAge(oldest)])] };
  const standing = await findStandingLines(snapshot, { base, end }, commits, present, blameOptions, progress);

  const result = { counted: noLines(), generated: noLines() };
  for (const [index, batch] of chunks(files, FILES_AT_ONCE).entries()) {
    progress('Judging lines', index * FILES_AT_ONCE, files.length);
    const loaded = await loadChanges(snapshot, {
      changes: batch.flatMap(([, own]) => own),
      tips: [end],
      lines: 'added',
      alsoAdded: (ref) => standing.get(keyOf(ref))?.keys() ?? [],
      record: 'period',
    });
    for (const [path, own] of groupBy(loaded, ({ ref }) => ref.path)) {
      const changes = own.map(({ ref, lines: all, verdicts }) => {
        const stands = standing.get(keyOf(ref)) ?? new Map<number, string>();
        // A merge, or a commit that blame looks through, counts as writing only the lines that blame attributes to it.
        const isIgnored = options.ignored.includes(ref.commit ?? '');
        const lines = all
          .filter(({ number }) => !isIgnored || stands.has(number - 1))
          .map(({ number, text, verdict }): DatedLine => {
            const standingText = stands.get(number - 1);
            return { text: standingText ?? text, verdict, stands: standingText !== undefined };
          });
        return { identity: verdicts.change.identity, lines };
      });
      const { written, surviving } = traits(path).generated ? result.generated : result.counted;
      for (const copies of groupCopies(changes)) {
        // When a line was committed more than once, the surviving copy counts, because blame shows that copy's verdict.
        for (const { verdict, stands } of copies.some(isStanding) ? copies.filter(isStanding) : [copies[0]]) {
          if (verdict.time < (since ?? -Infinity) || verdict.time > (until ?? Infinity)) continue;
          written.push(verdict);
          if (stands) surviving.push(verdict);
        }
      }
    }
  }
  return result;
}

function noLines(): Lines {
  return { written: [], surviving: [] };
}

function isStanding({ stands }: DatedLine): boolean {
  return stands;
}
