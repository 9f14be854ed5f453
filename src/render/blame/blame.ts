import type { BlamedFile } from '../../engine/index.ts';
import { type Contribution, contributorOf, MAX_CONTRIBUTORS } from '../../model/contributors.ts';
import { linesIn, splitGenerated } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { maxBy, sum } from '../../util/collections.ts';
import { count, grouped } from '../../util/numbers.ts';
import { computePercentages, describeShares, listShares, type Share } from '../shares.ts';
import { renderHeading, renderParagraphs, type Screen } from '../terminal/screen.ts';
import { type Cell, type Column, cutsPaths, renderTable } from '../terminal/table.ts';
import { printable, shortPath } from '../text.ts';
import { ago } from '../time.ts';
import { describeLeftOut, tallyFiles, tallyForHeadline } from '../totals.ts';
import { createBriefNamer, describePurpose, explainGuesses, whoCell, whoInFull, whom } from '../who.ts';
import { colourSessions } from './colours.ts';
import { groupByFolder } from './folder-totals.ts';

/** The summary above the code takes at most this many rows, so that the code starts on the first screen. */
const MAX_HEAD_ROWS = 15;
const TABLE_FRAME_ROWS = 4;
const WIDE_SCREEN = 110;

const MAX_LISTED_FILES = 100;
const BY_FOLDER_HINT = 'Name a smaller folder, or pipe this to less, for every file.';

/**
 * Renders who touched a file last, and a table of who wrote it. When `isPartial`, only some lines were blamed, so the
 * author before the last is left out. When `isAboveCode`, only the largest contributors have a row.
 */
export function renderSummary(
  screen: Screen,
  file: BlamedFile,
  contributors: Contribution[],
  { isPartial = false, isAboveCode = false } = {},
): string[] {
  const { path, kind, lines, lastTouched, versioned } = file;
  const size = kind === 'text' ? count(lines.length, 'line') : kindName(file);
  const facts = [shortPath(screen, path), !versioned && 'not in git', file.generated && 'generated', size];
  const { key } = contributorOf(lastTouched);
  const writers = contributors.filter((one) => one.lines > 0);
  const others = writers.filter(
    ({ verdict }) => contributorOf(verdict).key !== key && verdict.time <= lastTouched.time,
  );
  const earlier = isPartial ? undefined : maxBy(others, ({ verdict }) => verdict.time)?.verdict;
  const where = lines.length === 0 && versioned ? ` (${changeName(lastTouched)})` : '';
  const last = `${kind === 'deleted' ? 'Deleted' : 'Last touched'} by ${whom(lastTouched)}, ${ago(lastTouched.time)}${where}.`;
  const before = earlier ? ` Before that by ${whom(earlier)}, ${ago(earlier.time)}.` : '';
  const head = [
    ...renderHeading(screen, facts, describeShares(tallyForHeadline([file]))),
    ...renderParagraphs(screen, null, [last + before]),
  ];
  if (contributors.length === 0) return head;

  const deleters = contributors.filter((one) => one.lines === 0);
  const room = MAX_HEAD_ROWS - head.length - TABLE_FRAME_ROWS - deleters.length;
  const isCut = isAboveCode && writers.length > Math.min(MAX_CONTRIBUTORS, room);
  const shown = isCut ? writers.slice(0, Math.max(1, Math.min(MAX_CONTRIBUTORS, room - 1))) : writers;
  const rest = writers.slice(shown.length);
  const colourOf = colourSessions(screen, lines);
  const row = (one: Contribution): Cell[] => [
    { text: whoInFull(one.verdict), colour: colourOf(one.verdict) },
    one.lines ? grouped(one.lines) : 'none',
    ago(one.verdict.time),
    versioned || one.prompt ? describePurpose(one) : '',
  ];
  const more: Cell[] = [
    count(rest.length, 'more author'),
    grouped(sum(rest, (one) => one.lines)),
    '',
    { text: '--summary lists all', colour: 'dim' },
  ];
  const columns: Column[] = [
    { title: contributors.some(({ verdict }) => verdict.session) ? 'Who and session' : 'Who', keep: 'start' },
    { title: 'Lines', align: 'right' },
    { title: 'Last change' },
    { title: 'What for', keep: 'start' },
  ];
  return [
    ...head,
    ...renderTable(screen, columns, [...shown.map(row), ...(rest.length ? [more] : []), ...deleters.map(row)]),
  ];
}

/**
 * Renders a table with a row for each file, and totals. On a terminal, a large tree has a row for each folder instead.
 */
export function renderFolder(screen: Screen, folder: string, files: BlamedFile[]): string[] {
  const { counted, apart } = splitGenerated(files);
  const totals = tallyForHeadline(files);
  const facts = [
    `${shortPath(screen, folder) || '.'}/`,
    count(counted.length, counted[0]?.generated ? 'generated file' : 'file'),
    count(linesIn(totals), 'line'),
  ];
  const folders = screen.terminal && counted.length > MAX_LISTED_FILES ? groupByFolder(folder, counted) : [];
  const isByFolder = folders.length > 1;
  const describe = (name: Cell, members: BlamedFile[], lastTouched?: Verdict) => {
    const counts = tallyFiles(members);
    return { name, size: grouped(linesIn(counts)), percentages: computePercentages(counts), lastTouched };
  };
  const describeFile = (file: BlamedFile): ReturnType<typeof describe> => ({
    ...describe(printable(file.path.slice(folder ? folder.length + 1 : 0)), [file], file.lastTouched),
    ...(file.kind !== 'text' && { size: kindName(file) }),
  });
  const describeFolder = ([name, members]: (typeof folders)[number]): ReturnType<typeof describe> =>
    describe(
      printable(name === '*' ? './*' : name).replace(/\/\*$/, '/ (files only)'),
      members,
      maxBy(members, (file) => file.lastTouched.time)?.lastTouched,
    );
  const total = (text: string, members: BlamedFile[]) =>
    members.length ? [describe({ text, colour: 'bold' }, members)] : [];
  const items = [
    ...(isByFolder ? folders.map(describeFolder) : counted.map(describeFile)),
    ...total('Total', counted),
    ...(isByFolder ? [] : apart.map(describeFile)),
    ...total('Generated', apart),
  ];
  const lastTouches = items.flatMap(({ lastTouched }) => lastTouched ?? []);
  const isWide = screen.width >= WIDE_SCREEN;
  const layOut = (shares: Share[], nameOf: (verdict: Verdict) => string): [Column[], Cell[][]] => [
    [
      { title: isByFolder ? 'Folder' : 'File', keep: 'end', holdsPaths: true },
      ...['Lines', ...shares.map(({ title }) => title)].map((title) => ({ title, align: 'right' }) as const),
      { title: items.some(({ lastTouched }) => lastTouched?.session) ? 'Last author and session' : 'Last author' },
      ...(isWide ? [{ title: 'When' }] : []),
    ],
    items.map(({ name, size, percentages, lastTouched }) => [
      name,
      size,
      ...shares.map((share) => percentages.get(share.name) ?? ''),
      ...(lastTouched ? [{ ...whoCell(lastTouched), text: nameOf(lastTouched) }, ago(lastTouched.time)] : []),
    ]),
  ];
  // When paths would be cut, only the agents' columns are kept. The other shares are still in the headline.
  const shares = listShares(tallyFiles(files));
  const whole = layOut(shares, whoInFull);
  const isCrowded = cutsPaths(screen, ...whole);
  const agents = shares.filter(({ isAgents }) => isAgents);
  return [
    ...renderHeading(screen, facts, describeShares(totals)),
    ...renderParagraphs(screen, null, [describeLeftOut(files)]),
    ...renderTable(screen, ...(isCrowded ? layOut(agents, createBriefNamer(lastTouches)) : whole)),
    ...renderParagraphs(screen, 'dim', [isByFolder && BY_FOLDER_HINT, isCrowded && explainGuesses(lastTouches)]),
  ];
}

/** Makes a line of a file safe to print, without its byte order mark or carriage return. */
export function printableCode(text: string): string {
  return printable(text.replace(/^\uFEFF|\r$/g, ''));
}

function kindName({ kind, filtered }: BlamedFile): string {
  return filtered && kind === 'binary' ? 'filtered' : kind;
}

function changeName({ commit }: Verdict): string {
  return commit ? `${commit.id.slice(0, 7)} ${printable(commit.subject)}` : 'not committed yet';
}
