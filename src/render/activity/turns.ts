import type { Turn } from '../../engine/index.ts';
import { lengthOf } from '../../model/activity.ts';
import type { FileUseJson, TurnJson } from '../../model/json/activity.ts';
import { groupBy } from '../../util/collections.ts';
import { isoTime } from '../../util/json.ts';
import { count } from '../../util/numbers.ts';
import { addLabel, LABEL_WIDTH, paint, type Screen } from '../terminal/screen.ts';
import { oneLine, wrap } from '../text.ts';
import { clock, day } from '../time.ts';
import { renderTimeline } from './timeline.ts';
import { agentLabel, fileLabel, fitOneLine, fitPath, formatDuration } from './words.ts';

type FileUse = FileUseJson & { named?: boolean | null; deleted?: boolean };

const PROMPT_LINES = 3;
const SUMMARY_LINES = 6;

/** Renders one turn. `firstDay` is the day on which the session began, and a turn on any other day shows its date. */
export function renderTurn(screen: Screen, turn: Turn, firstDay: string): string[] {
  const { number, prompt, interjections, permissionModes, instructions, reads, writes, commands, timeline } = turn;
  const { span, spent } = timeline;
  const width = screen.width - LABEL_WIDTH;
  const facts = [
    span && `${day(span[0]) === firstDay ? '' : `${day(span[0])} `}${clock(span[0])}`,
    span && lengthOf([span]) > 0 && formatDuration(lengthOf([span])),
    permissionModes.length > 0 && `${oneLine(permissionModes.join(', then '))} mode`,
    commands > 0 && count(commands, 'command'),
  ];
  const unnumbered = prompt === null ? 'Prompt not known' : 'A turn';
  const name = number === null ? unnumbered : `Turn ${number}`;
  const quote = (text: string): string[] =>
    wrap(fitOneLine(text, PROMPT_LINES * (width - 10)), width).map((line) => fitOneLine(line, width));
  const section = (label: string, rows: string[]): string[] => addLabel(screen, `  ${label}`, rows);
  const commits = turn.commits.map(({ id, subject }) => fitOneLine(`${id.slice(0, 7)} ${subject}`, width));
  const loaded = instructions.map((file) => fitPath(screen, fileLabel(screen, file), width - 1));
  return [
    paint(screen, 'bold', name) + paint(screen, 'dim', facts.map((fact) => (fact ? ` · ${fact}` : '')).join('')),
    ...section('Asked', prompt === null ? [] : quote(prompt).map((line) => paint(screen, 'bold', line))),
    ...interjections.flatMap((text) => section('Then', quote(text))),
    ...section('Replied', turn.summary === null ? [] : renderFirstRows(turn.summary, width)),
    ...section('Loaded', wrapItems(loaded, width)),
    ...section('Read', renderFileUses(screen, reads, width)),
    ...section('Wrote', renderFileUses(screen, writes, width)),
    ...section('Kept in', commits),
    ...section(spent ? 'Time' : 'Agents', renderTimeline(screen, timeline, width)),
  ];
}

export function turnJson({ timeline: { span, spent, subagents }, ...turn }: Turn): TurnJson {
  const moment = (time?: number | null): string | null => (span && typeof time === 'number' ? isoTime(time) : null);
  return {
    ...turn,
    commands: spent || turn.commands ? turn.commands : null,
    start: moment(span?.[0]),
    end: moment(span?.[1]),
    milliseconds: spent && {
      model: lengthOf(spent.model),
      commands: lengthOf(spent.commands),
      tools: lengthOf(spent.tools),
      subagents: lengthOf(spent.subagents),
    },
    subagents: subagents.map(({ subagent, start, end, ...rest }) => ({
      id: subagent?.id ?? null,
      type: subagent?.type ?? null,
      ...rest,
      start: moment(start),
      end: moment(end),
    })),
  };
}

/** Returns the first rows of a message, and keeps the line breaks of its lists. */
function renderFirstRows(text: string, width: number): string[] {
  const rows = text
    .split('\n')
    .map(oneLine)
    .filter(Boolean)
    .flatMap((row) => wrap(row, width));
  const more = rows.length > SUMMARY_LINES ? ['… (--json has the rest)'] : [];
  return [...rows.slice(0, SUMMARY_LINES).map((row) => fitOneLine(row, width)), ...more];
}

/** Joins items with commas, and breaks lines only between items. */
function wrapItems(items: string[], width: number): string[] {
  return wrap(
    items.map((item, index) => (index < items.length - 1 ? `${item},` : item)),
    width,
  );
}

/** Lists the main agent's files, and then each subagent's files under its name. */
function renderFileUses(screen: Screen, uses: FileUse[], width: number): string[] {
  const list = (own: FileUse[], room: number): string[] => {
    const items = own.map((use) => describeFileUse(screen, use, room));
    return wrapItems(items, room);
  };
  const groups = [...groupBy(uses, ({ subagent }) => subagent?.id).values()].sort(
    (a, b) => Number(!b[0]?.subagent) - Number(!a[0]?.subagent),
  );
  return groups.flatMap((own) => {
    const subagent = own[0]?.subagent;
    if (!subagent) return list(own, width);
    const heading = paint(screen, 'magenta', `by ${subagent.type ? 'subagent ' : ''}${agentLabel(subagent)}:`);
    return [heading, ...list(own, width - 2).map((line) => `  ${line}`)];
  });
}

function describeFileUse(screen: Screen, use: FileUse, room: number): string {
  const outcome = use.outcome === 'unknown' ? 'unconfirmed' : use.outcome !== 'ok' && use.outcome;
  const notes = [
    use.named && 'in the prompt',
    use.deleted && 'deleted',
    outcome,
    use.times > 1 && `${use.times} times`,
  ];
  const marks = notes.map((note) => (note ? ` (${note})` : '')).join('');
  return fitPath(screen, fileLabel(screen, use), room - marks.length - 1) + marks;
}
