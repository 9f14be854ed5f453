import type { BlamedFile } from '../../engine/index.ts';
import { type Contribution, contributorOf } from '../../model/contributors.ts';
import { linesIn, splitGenerated, type Tally } from '../../model/tally.ts';
import type { Verdict } from '../../model/verdict.ts';
import { maxBy } from '../../util/collections.ts';
import { only, partiesIn, partyName, shareOf, shares } from '../shares.ts';
import { heading, paragraphs, type Screen } from '../terminal/screen.ts';
import { type Cell, table } from '../terminal/table.ts';
import { widthOf } from '../terminal/width.ts';
import { count, grouped, printable, shortPath } from '../text.ts';
import { ago } from '../time.ts';
import { caveats, headlineTally, tallyFiles } from '../totals.ts';
import { briefNames, purpose, whoCell, whom } from '../who.ts';
import { groupByFolder } from './folder-totals.ts';

const WIDE_SCREEN = 110;

const MAX_LISTED_FILES = 100;
const BY_FOLDER_HINT = '* is the files right in a folder. Name a smaller folder, or pipe this to less, for every file.';

/** Who touched a file last, and who wrote it. With only some of its lines, who came before is not known. */
export function renderSummary(
  screen: Screen,
  file: BlamedFile,
  contributors: Contribution[],
  { isPartial = false } = {},
): string[] {
  const { path, kind, lines, lastTouched, versioned } = file;
  const size = kind === 'text' ? count(lines.length, 'line') : kindName(file);
  const facts = [
    shortPath(screen, path),
    !versioned && 'not in git',
    file.generated && 'generated',
    size,
    shares(headlineTally([file])),
  ];
  const { key } = contributorOf(lastTouched);
  const others = contributors.filter(
    ({ verdict }) => contributorOf(verdict).key !== key && verdict.time <= lastTouched.time,
  );
  const earlier = isPartial ? undefined : maxBy(others, ({ verdict }) => verdict.time)?.verdict;
  const where = lines.length === 0 && versioned ? ` (${changeName(lastTouched)})` : '';
  const last = `${kind === 'deleted' ? 'Deleted' : 'Last touched'} by ${whom(lastTouched)}, ${ago(lastTouched.time)}${where}.`;
  const before = earlier ? ` Before that by ${whom(earlier)}, ${ago(earlier.time)}.` : '';
  const head = [...heading(screen, facts), ...paragraphs(screen, null, [last + before, ...caveats([file])])];
  if (contributors.length === 0) return head;
  const rows = contributors.map((one) => [
    whoCell(one.verdict),
    grouped(one.lines),
    ago(one.verdict.time),
    versioned || one.prompt ? purpose(one) : '',
  ]);
  const columns = [
    { title: 'Who', keep: 'start' },
    { title: 'Lines', align: 'right' },
    { title: 'Last change' },
    { title: 'What for', keep: 'start' },
  ] as const;
  return [...head, ...table(screen, [...columns], rows)];
}

/** One row a file, with totals. A terminal gets a large tree by folder. */
export function renderFolder(screen: Screen, folder: string, files: BlamedFile[]): string[] {
  const { counted, apart } = splitGenerated(files);
  const totals = headlineTally(files);
  const facts = [
    `${shortPath(screen, folder) || '.'}/`,
    count(counted.length, counted[0]?.generated ? 'generated file' : 'file'),
    count(linesIn(totals), 'line'),
    shares(totals),
  ];
  const nameOf = (file: BlamedFile): string => printable(file.path.slice(folder ? folder.length + 1 : 0));
  const isWide = screen.width >= WIDE_SCREEN;
  // The headline has the lesser actors' shares, so their columns give way to long names.
  const isCrowded = !isWide && files.some((file) => widthOf(nameOf(file)) > screen.width / 4);
  const briefName = briefNames(files.map((file) => file.lastTouched));
  const parties = partiesIn(isCrowded ? [] : tallyFiles(files));
  const cells = (counts: Tally): Cell[] => parties.map((party) => shareOf(only(counts, party), counts));
  const row = (file: BlamedFile): Cell[] => [
    nameOf(file),
    file.kind === 'text' ? grouped(file.lines.length) : kindName(file),
    ...cells(tallyFiles([file])),
    { ...whoCell(file.lastTouched), ...(isCrowded && { text: briefName(file.lastTouched) }) },
    ...(isWide ? [ago(file.lastTouched.time)] : []),
  ];
  const folders = screen.terminal && counted.length > MAX_LISTED_FILES ? groupByFolder(folder, counted) : [];
  const isByFolder = folders.length > 1;
  const folderRow = ([name, members]: (typeof folders)[number]): Cell[] => {
    const counts = tallyFiles(members);
    const { lastTouched } = maxBy(members, (file) => file.lastTouched.time) as BlamedFile;
    return [printable(name), grouped(linesIn(counts)), ...cells(counts), whoCell(lastTouched), ago(lastTouched.time)];
  };
  const section = (text: string, members: BlamedFile[], rows: Cell[][]): Cell[][] => {
    const counts = tallyFiles(members);
    return members.length ? [...rows, [{ text, colour: 'bold' }, grouped(linesIn(counts)), ...cells(counts)]] : [];
  };
  const columns = [
    { title: isByFolder ? 'Folder' : 'File', keep: 'end', holdsPaths: true } as const,
    ...['Lines', ...parties.map((party) => partyName(party, 'title'))].map(
      (title) => ({ title, align: 'right' }) as const,
    ),
    { title: 'Last touched by', keep: 'start' } as const,
    ...(isWide ? [{ title: 'When' }] : []),
  ];
  return [
    ...heading(screen, facts),
    ...paragraphs(screen, null, caveats(files)),
    ...table(screen, columns, [
      ...section('Total', counted, isByFolder ? folders.map(folderRow) : counted.map(row)),
      ...section('Generated', apart, isByFolder ? [] : apart.map(row)),
    ]),
    ...paragraphs(screen, 'dim', [isByFolder && BY_FOLDER_HINT]),
  ];
}

/** A line of a file, fit to print. */
export function codeText(text: string): string {
  return printable(text.replace(/^\uFEFF|\r$/g, ''));
}

function kindName({ kind, filtered }: BlamedFile): string {
  return filtered && kind === 'binary' ? 'filtered' : kind;
}

function changeName({ commit }: Verdict): string {
  return commit ? `${commit.id.slice(0, 7)} ${printable(commit.subject)}` : 'not committed yet';
}
