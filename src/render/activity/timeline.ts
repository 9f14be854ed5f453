import type { SubagentRun, Timeline, TimeUse } from '../../engine/index.ts';
import type { Span } from '../../model/activity.ts';
import { lengthOf } from '../../model/activity.ts';
import { type Colour, paint, type Screen } from '../terminal/screen.ts';
import { joinParts } from '../text.ts';
import { clock } from '../time.ts';
import { agentLabel, fitOneLine, formatDuration } from './words.ts';

const KEY = '  █ busy  ░ in part  · idle';
const LABEL_WIDTH = 10;
/** A bar needs this many cells, so that the times of the turn's start and end fit above it. */
const MIN_BAR_CELLS = 17;
/** A turn that is quicker than this and starts no subagent gets no bars. */
const SLOW_TURN_MS = 30_000;

/** Draws one bar for each thing that the turn's time was spent on, and one for each subagent, in `width` columns. */
export function renderTimeline(screen: Screen, timeline: Timeline, width: number): string[] {
  const { span, spent, subagents } = timeline;
  if (!span || !spent)
    return subagents.map((run) => fitOneLine(`${span ? `${clock(run.start)} ` : ''}${describeRun(run)}`, width));
  if (subagents.length === 0 && lengthOf([span]) < SLOW_TURN_MS) return [];
  const cells = Math.max(MIN_BAR_CELLS, Math.min(40, Math.floor(width / 4)));
  const row = (label: string, colour: Colour, spans: Span[], length: string, note: string | null): string => {
    const after = ` ${length.padStart(6)}  `;
    const text = fitOneLine(note ?? '', width - LABEL_WIDTH - cells - after.length);
    return `${label.padEnd(LABEL_WIDTH)}${paint(screen, colour, drawBar(span, spans, cells))}${after}${text}`.trimEnd();
  };
  const share = (name: TimeUse, colour: Colour, note: string | null): string[] => {
    const length = lengthOf(spent[name]);
    return name === 'model' || length >= lengthOf([span]) / 20
      ? [row(name, colour, spent[name], formatDuration(length), note && `slowest: ${note}`)]
      : [];
  };
  const [from = '', to = ''] = span.map(clock);
  return [
    paint(screen, 'dim', ' '.repeat(LABEL_WIDTH) + from.padEnd(cells - to.length) + to + KEY),
    ...share('model', 'cyan', null),
    ...share('commands', 'blue', timeline.slowestCommand),
    ...share('tools', 'green', timeline.slowestTool),
    ...subagents.map((run) =>
      row(
        'subagent',
        'magenta',
        [[run.start, run.end ?? run.start]],
        run.end === null ? '?' : formatDuration(run.end - run.start),
        describeRun(run),
      ),
    ),
  ];
}

function describeRun({ subagent, task, probable, outcome }: SubagentRun): string {
  if (probable) return 'a subagent probably started';
  const refusal = outcome === 'denied' || outcome === 'failed' ? `(${outcome})` : null;
  return joinParts(' ', refusal, task, subagent && `[${agentLabel(subagent)}]`);
}

/** A cell is full when the spans take most of it, and shaded when they take a part. */
function drawBar([from, to]: Span, spans: Span[], cells: number): string {
  const step = Math.max(1, to - from) / cells;
  return Array.from({ length: cells }, (_, index) => {
    const [start, end] = [from + index * step, from + (index + 1) * step];
    const inside = spans.filter((span) => span[0] < end && span[1] >= start);
    const share = lengthOf(inside.map((span) => [Math.max(start, span[0]), Math.min(end, span[1])])) / step;
    return share >= 0.5 ? '█' : share >= 0.1 || (inside.length > 0 && spans.length === 1) ? '░' : '·';
  }).join('');
}
