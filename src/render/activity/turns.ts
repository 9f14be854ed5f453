import type { Turn } from '../../engine/index.ts';
import { lengthOf } from '../../model/activity.ts';
import type { FileUseJson, TurnJson } from '../../model/json/activity.ts';
import { groupBy } from '../../util/collections.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { count, oneLine, wrap } from '../text.ts';
import { clock, day } from '../time.ts';
import { renderTimeline, timelineJson } from './timeline.ts';
import { agentLabel, fileLabel, fitOneLine, fitPath, formatDuration } from './words.ts';

const MARGIN = 10;
const PROMPT_LINES = 3;
const SUMMARY_LINES = 6;

/** Renders one turn. `firstDay` is the day on which the session began, and a turn on any other day shows its date. */
export function renderTurn(screen: Screen, turn: Turn, firstDay: string): string[] {
  const { number, prompt, interjections, permissionModes, instructions, reads, writes, commands, timeline } = turn;
  const { span, spent } = timeline;
  const width = screen.width - MARGIN;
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
  return [
    paint(screen, 'bold', name) +
      paint(
        screen,
        'dim',
        facts
          .filter(Boolean)
          .map((fact) => ` · ${fact}`)
          .join(''),
      ),
    ...addLabel(screen, 'Asked', prompt === null ? [] : quote(prompt).map((line) => paint(screen, 'bold', line))),
    ...interjections.flatMap((text) => addLabel(screen, 'Then', quote(text))),
    ...addLabel(screen, 'Replied', turn.summary === null ? [] : quoteRows(turn.summary, width)),
    ...addLabel(
      screen,
      'Kept in',
      turn.commits.map(({ id, subject }) => fitOneLine(`${id.slice(0, 7)} ${subject}`, width)),
    ),
    ...addLabel(
      screen,
      'Loaded',
      wrapItems(
        instructions.map((file) => fitPath(screen, fileLabel(screen, file), width - 1)),
        width,
      ),
    ),
    ...addLabel(
      screen,
      'Read',
      renderFileUses(screen, reads, width, (read) => (read.named ? ' (in the prompt)' : '')),
    ),
    ...addLabel(
      screen,
      'Wrote',
      renderFileUses(screen, writes, width, (write) => (write.deleted ? ' (deleted)' : '')),
    ),
    ...addLabel(screen, spent ? 'Time' : 'Agents', renderTimeline(screen, timeline, width)),
  ];
}

export function turnJson({ timeline, ...turn }: Turn): TurnJson {
  return { ...turn, commands: timeline.spent || turn.commands ? turn.commands : null, ...timelineJson(timeline) };
}

export function addLabel(screen: Screen, label: string, lines: string[]): string[] {
  return lines.map((line, index) => paint(screen, 'dim', `  ${index ? '' : label}`.padEnd(MARGIN)) + line);
}

/** Returns the first rows of a message, and keeps the line breaks of its lists. */
function quoteRows(text: string, width: number): string[] {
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
function renderFileUses<Use extends FileUseJson>(
  screen: Screen,
  uses: Use[],
  width: number,
  markOf: (use: Use) => string,
): string[] {
  const describe = (use: Use, room: number): string => {
    const { outcome, times } = use;
    const ending = { ok: '', unknown: ' (unconfirmed)', denied: ' (denied)', failed: ' (failed)' }[outcome];
    const marks = `${markOf(use)}${ending}${times > 1 ? ` (${times} times)` : ''}`;
    return fitPath(screen, fileLabel(screen, use), room - marks.length - 1) + marks;
  };
  const groups = [...groupBy(uses, ({ subagent }) => subagent?.id).values()].sort(
    (a, b) => Number(!b[0]?.subagent) - Number(!a[0]?.subagent),
  );
  return groups.flatMap((own) => {
    const subagent = own[0]?.subagent;
    if (!subagent)
      return wrapItems(
        own.map((use) => describe(use, width)),
        width,
      );
    const lines = wrapItems(
      own.map((use) => describe(use, width - 2)),
      width - 2,
    );
    return [
      paint(screen, 'magenta', `by ${subagent.type ? 'subagent ' : ''}${agentLabel(subagent)}:`),
      ...lines.map((line) => `  ${line}`),
    ];
  });
}
