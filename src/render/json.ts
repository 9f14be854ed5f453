import type { BlamedFile } from '../engine/index.ts';
import { agentOf } from '../model/agent.ts';
import type { Verdict } from '../model/verdict.ts';
import { isoTime } from './time.ts';
import { totalsJson } from './totals.ts';

/** Rises only when a field is removed or changes its meaning. */
export const SCHEMA = 1;

type Json = Record<string, unknown>;

export interface Run {
  /** Line numbers from 1, inclusive. */
  start: number;
  end: number;
  verdict: Verdict;
}

/** Joins neighbouring lines that have the same verdict. */
export function runsOf(lines: readonly { number: number; verdict: Verdict }[]): Run[] {
  const runs: Run[] = [];
  for (const { number, verdict } of lines) {
    const last = runs.at(-1);
    if (last?.verdict === verdict && last.end === number - 1) last.end = number;
    else runs.push({ start: number, end: number, verdict });
  }
  return runs;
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
    event: edit?.event ?? null,
    inferredSession: edit?.inferredSession ?? null,
    tool: tool ?? edit?.tool ?? null,
    sharedBy: shared?.by ?? null,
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
