import type { Comparison, Side } from '../../engine/index.ts';
import type { CompareJson, ReadCountJson } from '../../model/json/activity.ts';
import { isoTime } from '../../util/json.ts';
import { count, grouped } from '../../util/numbers.ts';
import { SCHEMA } from '../json.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { measureWidest } from '../terminal/width.ts';
import { joinParts, pad } from '../text.ts';
import { dayAndMinute } from '../time.ts';
import { describeExtent, describeSources, LOG_LIMITS } from './coverage.ts';
import { describeSpan, sessionJson } from './sessions.ts';
import { fileLabel, fitOneLine, fitPath, nameSession, wrapSentence } from './words.ts';

type ComparedFile = Comparison['files'][number];

export function renderComparison(screen: Screen, comparison: Comparison): string[] {
  const { around, sides, files } = comparison;
  const names = around ? ['Before', 'After'] : ['A', 'B'];
  const [onlyFirst, onlySecond] = [files.filter(({ b }) => !b?.reads), files.filter(({ a }) => !a?.reads)];
  const both = files.filter(({ a, b }) => a?.reads && b?.reads);
  const titles = around
    ? ['Read only before', 'Read only after', 'Read before and after']
    : ['Read only by A', 'Read only by B', 'Read by both'];
  const cellsOf = ({ a, b }: ComparedFile): string[] => [formatReadCount(a, sides[0]), formatReadCount(b, sides[1])];
  const cellWidth = Math.max(around ? 6 : 3, measureWidest(files.flatMap(cellsOf))) + 2;
  const longest = Math.max(34, measureWidest(files.map((file) => fileLabel(screen, file))) + 2);
  const pathWidth = Math.min(longest, screen.width - 2 * cellWidth);
  const row = (start: string, cells: string[]): string =>
    pad(start, pathWidth) + cells.map((text) => text.padStart(cellWidth)).join('');
  const group = (title: string | undefined, own: ComparedFile[]): string[] => {
    const heading = `${title}: ${own.length ? count(own.length, 'file') : 'none'}`;
    const rows = own.map((file) => row(`  ${fitPath(screen, fileLabel(screen, file), pathWidth - 2)}`, cellsOf(file)));
    return ['', paint(screen, 'bold', own.length ? row(heading, names) : heading), ...rows];
  };
  const isComparable = sides.every(({ sessions, knowsReads }) => sessions.length > 0 && knowsReads);
  const commit =
    around &&
    `Around ${around.commit.id.slice(0, 7)}, ${dayAndMinute(around.commit.committed)}: ${around.commit.subject}`;
  const notes = [
    around && around.leftOut > 0 && `Left out: ${count(around.leftOut, 'session')} going on at the time of the commit.`,
    sides.some(({ sessions }) => sessions.length > 1) && '"7 in 3" is 7 reads, in 3 of the sessions.',
    'Counts calls of the Read tool, subagents included; not searches or shell commands.',
    sides.some(({ coverage }) => coverage.logOnly > 0) && LOG_LIMITS,
  ];
  return [
    ...(commit ? [fitOneLine(commit, screen.width)] : []),
    ...sides.flatMap((side, index) =>
      renderSide(screen, side, (names[index] ?? '').padEnd(around ? 8 : 3), around !== null),
    ),
    ...(isComparable
      ? [onlyFirst, onlySecond, both].flatMap((own, index) => group(titles[index], own))
      : [
          '',
          ...wrapSentence(screen, 'There is nothing to compare: what one side read is not known.'),
          ...(files.length ? group('Read', files) : []),
        ]),
    '',
    ...wrapSentence(screen, joinParts(' ', ...notes), 'dim'),
  ];
}

export function comparisonJson({ around, sides: [a, b], files }: Comparison): CompareJson {
  return {
    schema: SCHEMA,
    around: around && { commit: around.commit.id, time: isoTime(around.commit.committed), leftOut: around.leftOut },
    a: { ...a, sessions: a.sessions.map(sessionJson) },
    b: { ...b, sessions: b.sessions.map(sessionJson) },
    files,
  };
}

function formatReadCount(own: ReadCountJson | null, side: Side): string {
  if (!own) return '?';
  if (own.reads === 0) return '-';
  return side.sessions.length > 1 ? `${grouped(own.reads)} in ${own.sessions}` : grouped(own.reads);
}

function renderSide(
  screen: Screen,
  { sessions, coverage, knowsReads }: Side,
  name: string,
  isGroup: boolean,
): string[] {
  const [only] = sessions;
  const label = paint(screen, 'bold', name);
  const room = screen.width - name.length;
  if (!only) return [`${label}no sessions`];
  const lack = knowsReads ? '' : ', which has no reads';
  if (isGroup)
    return [label + fitOneLine(`${count(sessions.length, 'session')}, ${describeExtent(coverage)}${lack}`, room)];
  return [
    label + fitOneLine(`${nameSession(only)}  ${only.title ?? ''}`, room),
    ' '.repeat(name.length) +
      paint(screen, 'dim', fitOneLine(`${describeSpan(only)}, ${describeSources(only.sources)}${lack}`, room)),
  ];
}
