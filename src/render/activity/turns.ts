import type { FileRead, FileUse, FileWrite, Turn } from '../../engine/index.ts';
import { lengthOf } from '../../model/activity.ts';
import type { TurnJson } from '../../model/json/activity.ts';
import { groupBy } from '../../util/collections.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { count, oneLine, wrap } from '../text.ts';
import { clock, day } from '../time.ts';
import { timelineJson, timelineLines } from './timeline.ts';
import { agentLabel, duration, excerpt, fileLabel, fitPath } from './words.ts';

const MARGIN = 10;
const PROMPT_LINES = 3;
const SUMMARY_LINES = 6;

/** `firstDay` is the day that the session began; a turn on another shows its own. */
export function turnLines(screen: Screen, turn: Turn, firstDay: string): string[] {
  const { number, prompt, interjections, permissionModes, instructions, reads, writes, commands, timeline } = turn;
  const { span, spent } = timeline;
  const width = screen.width - MARGIN;
  const facts = [
    span && `${day(span[0]) === firstDay ? '' : `${day(span[0])} `}${clock(span[0])}`,
    span && lengthOf([span]) > 0 && duration(lengthOf([span])),
    permissionModes.length > 0 && `${oneLine(permissionModes.join(', then '))} mode`,
    commands > 0 && count(commands, 'command'),
  ];
  const unnumbered = prompt === null ? 'Prompt not known' : 'A turn';
  const name = number === null ? unnumbered : `Turn ${number}`;
  const quote = (text: string): string[] =>
    wrap(excerpt(text, PROMPT_LINES * (width - 10)), width).map((line) => excerpt(line, width));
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
    ...labelled(screen, 'Asked', prompt === null ? [] : quote(prompt).map((line) => paint(screen, 'bold', line))),
    ...interjections.flatMap((text) => labelled(screen, 'Then', quote(text))),
    ...labelled(screen, 'Replied', turn.summary === null ? [] : quoteRows(turn.summary, width)),
    ...labelled(
      screen,
      'Kept in',
      turn.commits.map(({ id, subject }) => excerpt(`${id.slice(0, 7)} ${subject}`, width)),
    ),
    ...labelled(
      screen,
      'Loaded',
      flowed(
        instructions.map((file) => fitPath(screen, fileLabel(screen, file), width - 1)),
        width,
      ),
    ),
    ...labelled(
      screen,
      'Read',
      useLines(screen, reads, width, (read: FileRead) => (read.named ? ' (in the prompt)' : '')),
    ),
    ...labelled(
      screen,
      'Wrote',
      useLines(screen, writes, width, (write: FileWrite) => (write.deleted ? ' (deleted)' : '')),
    ),
    ...labelled(screen, spent ? 'Time' : 'Agents', timelineLines(screen, timeline, width)),
  ];
}

export function turnJson({ timeline, ...turn }: Turn): TurnJson {
  return { ...turn, commands: timeline.spent || turn.commands ? turn.commands : null, ...timelineJson(timeline) };
}

export function labelled(screen: Screen, label: string, lines: string[]): string[] {
  return lines.map((line, index) => paint(screen, 'dim', `  ${index ? '' : label}`.padEnd(MARGIN)) + line);
}

/** The start of a message, with the line breaks of its lists. */
function quoteRows(text: string, width: number): string[] {
  const rows = text
    .split('\n')
    .map(oneLine)
    .filter(Boolean)
    .flatMap((row) => wrap(row, width));
  const more = rows.length > SUMMARY_LINES ? ['… (--json has the rest)'] : [];
  return [...rows.slice(0, SUMMARY_LINES).map((row) => excerpt(row, width)), ...more];
}

/** Items with commas between them, broken into lines between items only. */
function flowed(items: string[], width: number): string[] {
  return wrap(
    items.map((item, index) => (index < items.length - 1 ? `${item},` : item)),
    width,
  );
}

/** The main agent's files, then each subagent's under its name. */
function useLines<Use extends FileUse>(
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
      return flowed(
        own.map((use) => describe(use, width)),
        width,
      );
    const lines = flowed(
      own.map((use) => describe(use, width - 2)),
      width - 2,
    );
    return [
      paint(screen, 'magenta', `by ${subagent.type ? 'subagent ' : ''}${agentLabel(subagent)}:`),
      ...lines.map((line) => `  ${line}`),
    ];
  });
}
