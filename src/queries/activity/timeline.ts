import { isLogOnly, isProbableStart, lengthOf, type Span } from '../../model/activity.ts';
import type { Subagent } from '../../model/event.ts';
import type { TurnJson } from '../../model/json/activity.ts';
import type { Activity } from '../../store/activity.ts';
import { maxBy } from '../../util/collections.ts';

/** `tools` are all calls but commands and subagents. A call's time includes any wait for the user to allow it. */
export type TimeUse = 'model' | 'commands' | 'tools' | 'subagents';

export interface Timeline {
  /** The start and the end of the turn, or null when the source has no times. */
  span: Span | null;
  /** How each moment of the span was spent. Null when the source does not say when calls ended. */
  spent: Record<TimeUse, Span[]> | null;
  slowestCommand: string | null;
  slowestTool: string | null;
  subagents: SubagentRun[];
}

export interface SubagentRun extends Pick<TurnJson['subagents'][number], 'task' | 'probable' | 'outcome'> {
  subagent: Subagent | null;
  start: number;
  end: number | null;
}

/** Works out how a turn's time was spent, from its events, oldest first. */
export function buildTimeline(all: Activity[]): Timeline {
  const events = all.filter(({ timed, kind }) => timed && kind !== 'instructions' && kind !== 'gap');
  const subagents = all.filter(({ kind }) => kind === 'subagent').map((start) => describeSubagentRun(start, all));
  const own = events.filter(({ subagent }) => subagent === null);
  const commands = own.filter(({ kind }) => kind === 'shell');
  const tools = own.filter(({ kind }) => kind === 'read' || kind === 'edit' || kind === 'tool');
  const slowest = (calls: Activity[]): Activity | undefined => maxBy(calls, (call) => lengthOf([spanOf(call)]));
  const known = {
    subagents,
    slowestCommand: slowest(commands)?.text ?? null,
    slowestTool: slowest(tools)?.tool ?? null,
  };
  const [first] = events;
  if (!first) return { ...known, span: null, spent: null };
  const span: Span = [first.time, events.reduce((end, event) => Math.max(end, spanOf(event)[1]), 0)];
  if (events.every(isLogOnly)) return { ...known, span, spent: null };

  // Where spans overlap, the time counts for commands first, then for subagents, then for other tools.
  const inCommands = mergeSpans(commands.map(spanOf));
  const inSubagents = subtractSpans(mergeSpans(subagents.map(({ start, end }) => [start, end ?? start])), inCommands);
  const inTools = subtractSpans(mergeSpans(tools.map(spanOf)), mergeSpans([...inCommands, ...inSubagents]));
  const model = subtractSpans([span], mergeSpans([...inCommands, ...inSubagents, ...inTools]));
  return { ...known, span, spent: { model, commands: inCommands, tools: inTools, subagents: inSubagents } };
}

function describeSubagentRun(start: Activity, events: Activity[]): SubagentRun {
  const { subagent, text, outcome, time, ended } = start;
  const later = subagent ? events.filter((event) => event !== start && event.subagent?.id === subagent.id) : [];
  const end = later.reduce((last, event) => Math.max(last, spanOf(event)[1]), ended ?? 0);
  return {
    subagent,
    task: text,
    probable: isProbableStart(start),
    outcome,
    start: time,
    end: end ? Math.max(time, end) : null,
  };
}

function spanOf({ time, ended }: Activity): Span {
  return [time, Math.max(time, ended ?? time)];
}

/** Joins overlapping spans, and returns them in ascending order. */
function mergeSpans(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (end > start) result.push([start, end]);
  }
  return result;
}

/** Cuts the holes out of the spans. Both lists must be ascending and free of overlaps. */
function subtractSpans(spans: Span[], holes: Span[]): Span[] {
  return spans.flatMap(([start, end]) => {
    const inside = holes.filter((hole) => hole[0] < end && hole[1] > start);
    const pieces = [start, ...inside.map((hole) => hole[1])].map(
      (from, index): Span => [from, inside[index]?.[0] ?? end],
    );
    return pieces.filter(([from, to]) => to > from);
  });
}
