import type { BlamedFile } from '../engine/index.ts';
import { agentOf } from '../model/agent.ts';
import { unmarkId } from '../model/checkpoint.ts';
import { runsOf } from '../model/contributors.ts';
import { linesIn, type Tally } from '../model/tally.ts';
import { ACTORS, type Verdict } from '../model/verdict.ts';
import { isoTime } from './time.ts';
import { type CountedFiles, tallyFiles } from './totals.ts';

/** Rises only when a field is removed or changes its meaning. */
export const SCHEMA = 1;

type Json = Record<string, unknown>;

/** How many of the lines are each actor's. */
export function actorsJson(counts: Tally): Json {
  return Object.fromEntries(ACTORS.map((actor) => [actor, linesIn(counts, (part) => part.actor === actor)]));
}

export function tallyJson(counts: Tally): Json {
  return {
    lines: actorsJson(counts),
    guessed: actorsJson(counts.filter(({ isGuess }) => isGuess)),
    uncovered: linesIn(counts, ({ isUncovered }) => isUncovered),
  };
}

export function totalsJson(files: CountedFiles): Json {
  const countsOf = (generated: boolean): Json =>
    tallyJson(tallyFiles(files.filter((file) => file.generated === generated)));
  return { ...countsOf(false), generated: countsOf(true) };
}

export function verdictJson(verdict: Verdict): Json {
  const {
    actor,
    confidence,
    source,
    commit,
    author,
    session,
    subagent,
    model,
    basis,
    reformatted,
    edit,
    tool,
    shared,
  } = verdict;
  return {
    actor,
    agent: agentOf(verdict),
    confidence,
    source,
    commit: commit?.id ?? null,
    author,
    session,
    subagent,
    model,
    time: isoTime(verdict.time),
    basis,
    covered: verdict.covered,
    reformatted,
    event: edit && unmarkId(edit.event),
    inferredSession: edit?.inferredSession ?? null,
    tool: tool ?? edit?.tool ?? null,
    sharedBy: shared && !shared.isAnonymous ? shared.by : null,
    ...(shared?.checkpoint && { checkpoint: shared.checkpoint.id }),
  };
}

export function rangesJson(lines: readonly { number: number; verdict: Verdict }[]): Json[] {
  return runsOf(lines).map(({ start, end, verdict }) => ({ start, end, ...verdictJson(verdict) }));
}

export function blameJson(files: readonly BlamedFile[]): Json {
  const fileJson = ({ path, kind, versioned, generated, filtered, lines, lastTouched }: BlamedFile): Json => ({
    path,
    kind,
    versioned,
    generated,
    filtered,
    ranges: rangesJson(lines),
    lastTouched: verdictJson(lastTouched),
  });
  return { schema: SCHEMA, files: files.map(fileJson), totals: totalsJson(files) };
}
