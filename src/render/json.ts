import type { BlamedFile } from '../engine/index.ts';
import { agentOf } from '../model/agent.ts';
import { unmarkId } from '../model/checkpoint.ts';
import { groupIntoRuns } from '../model/contributors.ts';
import type { BlameJson } from '../model/json/lines.ts';
import type { LineCountsJson, RangeJson, TallyJson, TotalsJson, VerdictJson } from '../model/json/verdicts.ts';
import { linesIn, type Tally } from '../model/tally.ts';
import type { Actor, Verdict } from '../model/verdict.ts';
import { pick } from '../util/collections.ts';
import { isoTime } from '../util/json.ts';
import { type CountedFiles, tallyFiles } from './totals.ts';

/** The version of the JSON output. It rises only when a field is removed or changes its meaning. */
export const SCHEMA = 1;

/** Counts the lines of each actor. */
export function actorsJson(counts: Tally): LineCountsJson {
  const of = (actor: Actor): number => linesIn(counts, (part) => part.actor === actor);
  return { claude: of('claude'), mixed: of('mixed'), human: of('human'), bot: of('bot'), unknown: of('unknown') };
}

export function tallyJson(counts: Tally): TallyJson {
  return {
    lines: actorsJson(counts),
    guessed: actorsJson(counts.filter(({ isGuess }) => isGuess)),
    uncovered: linesIn(counts, ({ isUncovered }) => isUncovered),
  };
}

export function totalsJson(files: CountedFiles): TotalsJson {
  const countsOf = (generated: boolean): TallyJson =>
    tallyJson(tallyFiles(files.filter((file) => file.generated === generated)));
  return { ...countsOf(false), generated: countsOf(true) };
}

export function verdictJson(verdict: Verdict): VerdictJson {
  const { edit, shared } = verdict;
  return {
    actor: verdict.actor,
    agent: agentOf(verdict),
    confidence: verdict.confidence,
    source: verdict.source,
    commit: verdict.commit?.id ?? null,
    author: verdict.author,
    session: verdict.session,
    subagent: verdict.subagent,
    model: verdict.model,
    time: isoTime(verdict.time),
    basis: verdict.basis,
    covered: verdict.covered,
    reformatted: verdict.reformatted,
    event: edit && unmarkId(edit.event),
    inferredSession: edit?.inferredSession ?? null,
    tool: verdict.tool ?? edit?.tool ?? null,
    sharedBy: shared && !shared.isAnonymous ? shared.by : null,
    ...(shared?.checkpoint && { checkpoint: shared.checkpoint.id }),
  };
}

export function rangesJson(lines: readonly { number: number; verdict: Verdict }[]): RangeJson[] {
  return groupIntoRuns(lines).map(({ start, end, verdict }) => ({ start, end, ...verdictJson(verdict) }));
}

export function blameJson(files: readonly BlamedFile[]): BlameJson {
  const fileJson = (file: BlamedFile): BlameJson['files'][number] => ({
    ...pick(file, 'path', 'kind', 'versioned', 'generated', 'filtered'),
    ranges: rangesJson(file.lines),
    lastTouched: verdictJson(file.lastTouched),
  });
  return { schema: SCHEMA, files: files.map(fileJson), totals: totalsJson(files) };
}
