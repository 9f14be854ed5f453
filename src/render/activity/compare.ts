import type { ComparedFile, Comparison, ReadCount, Side } from '../../engine/index.ts';
import type { ComparedSideJson, CompareJson } from '../../model/json/activity.ts';
import { SCHEMA } from '../json.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { widthOf } from '../terminal/width.ts';
import { count, grouped, pad } from '../text.ts';
import { dayAndMinute, isoTime } from '../time.ts';
import { coverageJson, describeExtent, describeSources, LOG_LIMITS } from './coverage.ts';
import { describeSpan, sessionJson } from './sessions.ts';
import { fileLabel, fitOneLine, fitPath, sessionLabel, wrapSentence } from './words.ts';

export function renderComparison(screen: Screen, comparison: Comparison): string[] {
  const { around, sides, files } = comparison;
  const names = around ? ['Before', 'After'] : ['A', 'B'];
  const [onlyFirst, onlySecond, both] = splitByReader(files);
  const titles = around
    ? ['Read only before', 'Read only after', 'Read before and after']
    : ['Read only by A', 'Read only by B', 'Read by both'];
  const cellsOf = ({ counts }: ComparedFile): string[] =>
    sides.map((side, index) => formatReadCount(counts[index] as ReadCount, side));
  const cellWidth = files.flatMap(cellsOf).reduce((most, text) => Math.max(most, text.length), around ? 6 : 3) + 2;
  const longest = files.reduce((most, file) => Math.max(most, widthOf(fileLabel(screen, file)) + 2), 34);
  const pathWidth = Math.min(longest, screen.width - 2 * cellWidth);
  const row = (start: string, cells: string[]): string =>
    pad(start, pathWidth) + cells.map((text) => text.padStart(cellWidth)).join('');
  const group = (title: string | undefined, own: ComparedFile[]): string[] => {
    const heading = `${title}: ${own.length ? count(own.length, 'file') : 'none'}`;
    const rows = own.map((file) => row(`  ${fitPath(screen, fileLabel(screen, file), pathWidth - 2)}`, cellsOf(file)));
    return ['', paint(screen, 'bold', own.length ? row(heading, names) : heading), ...rows];
  };
  const isComparable = sides.every(({ sessions, knowsReads }) => sessions.length > 0 && knowsReads);
  const notes = [
    around && around.leftOut > 0 && `Left out: ${count(around.leftOut, 'session')} going on at the time of the commit.`,
    sides.some(({ sessions }) => sessions.length > 1) && '"7 in 3" is 7 reads, in 3 of the sessions.',
    'Counts calls of the Read tool, subagents included; not searches or shell commands.',
    sides.some(({ coverage }) => coverage.logOnly > 0) && LOG_LIMITS,
  ];
  return [
    ...(around
      ? [
          fitOneLine(
            `Around ${around.commit.id.slice(0, 7)}, ${dayAndMinute(around.commit.committed)}: ${around.commit.subject}`,
            screen.width,
          ),
        ]
      : []),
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
    ...wrapSentence(screen, notes.filter(Boolean).join(' '), 'dim'),
  ];
}

export function comparisonJson({ around, sides, files }: Comparison): CompareJson {
  const sideJson = ({ sessions, coverage, knowsReads }: Comparison['sides'][number]): ComparedSideJson => ({
    sessions: sessions.map(sessionJson),
    knowsReads,
    coverage: coverageJson(coverage),
  });
  const known = (side: 0 | 1, { counts }: ComparedFile): ReadCount | null =>
    sides[side].knowsReads ? counts[side] : null;
  return {
    schema: SCHEMA,
    around: around && { commit: around.commit.id, time: isoTime(around.commit.committed), leftOut: around.leftOut },
    a: sideJson(sides[0]),
    b: sideJson(sides[1]),
    files: files.map((file) => ({
      path: file.path,
      name: file.name,
      pathIsCut: file.pathIsCut,
      a: known(0, file),
      b: known(1, file),
    })),
  };
}

function splitByReader(files: ComparedFile[]): [ComparedFile[], ComparedFile[], ComparedFile[]] {
  return [
    files.filter(({ counts }) => counts[1].reads === 0),
    files.filter(({ counts }) => counts[0].reads === 0),
    files.filter(({ counts }) => counts[0].reads > 0 && counts[1].reads > 0),
  ];
}

function formatReadCount({ reads, sessions }: ReadCount, side: Side): string {
  if (!side.knowsReads) return '?';
  if (reads === 0) return '-';
  return side.sessions.length > 1 ? `${grouped(reads)} in ${sessions}` : grouped(reads);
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
    label + fitOneLine(`${sessionLabel(only)}  ${only.title ?? ''}`, room),
    ' '.repeat(name.length) +
      paint(screen, 'dim', fitOneLine(`${describeSpan(only)}, ${describeSources(only.sources)}${lack}`, room)),
  ];
}
