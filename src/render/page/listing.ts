import { linesIn, type Part, type Tally } from '../../model/tally.ts';
import { maxBy } from '../../util/collections.ts';
import { count, grouped } from '../../util/numbers.ts';
import { listShares } from '../shares.ts';
import { element } from './dom.ts';
import { findFilter, linkTo, linkToPath, type Place, passesFilter, splitLocation } from './place.ts';
import { describeShades, renderBar, shadeOf, spellShare } from './shares.ts';
import { descend, type Item } from './tree.ts';

interface Row {
  item: Item;
  name: string;
  /** The item's lines that pass the filter. */
  counts: Tally;
  last: Item['files'][number]['lastTouched'] | undefined;
}

/** A column of shares: one agent's proven or guessed lines, or all that the filter leaves. */
interface ShareColumn {
  title: string;
  key: string;
  pick: (row: Row) => Tally;
}

type Order = (a: Row, b: Row) => number;

const MAX_RESULTS = 300;
const ORDERS = new Map<string, Order>([
  ['name', (a, b) => a.name.localeCompare(b.name)],
  ['lines', (a, b) => b.item.lines - a.item.lines],
  ['time', (a, b) => (b.last?.time ?? 0) - (a.last?.time ?? 0)],
]);
const USUAL_ORDER: Order = (a, b) =>
  Number(!b.item.file) - Number(!a.item.file) ||
  Number(a.item.isGenerated) - Number(b.item.isGenerated) ||
  linesIn(b.counts) - linesIn(a.counts);

/** Lists a folder's files and folders. With a filter, it lists the files at any depth that pass the filter. */
export function renderListing(folder: Item, place: Place): HTMLElement {
  const items = place.who === null ? folder.children.map(descend) : listFilesBelow(folder);
  return renderTable(
    buildRows(items, folder, place),
    { ...place, line: null },
    place.who === null ? items.length : MAX_RESULTS,
  );
}

/**
 * Lists the files whose path holds every word of the search, or else the files of the session that the search names.
 */
export function renderSearchResults(top: Item, place: Place): HTMLElement {
  const typed = (place.find ?? '')
    .trim()
    .replaceAll('\\', '/')
    .replace(/^\.?\/+/, '');
  const findFiles = (text: string): Item[] => {
    const words = text.toLowerCase().split(/\s+/);
    return listFilesBelow(top).filter(({ path }) => words.every((word) => path.toLowerCase().includes(word)));
  };
  const { path: query, line } = findFiles(typed).length ? { path: typed, line: null } : splitLocation(typed);
  const items = findFiles(query);
  const session = items.length ? null : findFilter(`session:${query}`);
  if (session) return renderListing(top, { ...place, who: session });
  // A file with exactly that path or name comes first in any order, because Enter opens the first result.
  const rank = ({ item: { name, path } }: Row): number =>
    Math.max([name.toLowerCase(), path.toLowerCase()].lastIndexOf(query.toLowerCase()), path === query ? 2 : -1);
  return renderTable(buildRows(items, top, place), { ...place, line }, MAX_RESULTS, (a, b) => rank(b) - rank(a));
}

function buildRows(items: Item[], folder: Item, { who }: Place): Row[] {
  const rows = items.map((item) => ({
    item,
    name: item.path.slice(folder.path.length),
    counts: item.counts.filter((verdict) => passesFilter(who, verdict)),
    last: maxBy(item.files, ({ lastTouched }) => lastTouched.time)?.lastTouched,
  }));
  return rows.filter(({ counts }) => who === null || counts.length > 0).sort(USUAL_ORDER);
}

/**
 * Renders the rows as a table whose links lead to `line` of each file. `pinned` overrides the order that the user
 * chose.
 */
function renderTable(rows: Row[], { who, sort, line }: Place, most: number, pinned: Order = () => 0): HTMLElement {
  if (rows.length === 0)
    return element(
      'section.listing',
      element('p.empty', who === null ? 'No files fit.' : 'No files fit, with this filter.'),
    );
  const all = rows.flatMap(({ counts }) => counts);
  const columns: ShareColumn[] =
    who === null
      ? listShares(all)
          .filter(({ isAgents }) => isAgents)
          .map(({ title, includes }) => ({
            title,
            key: shadeOf(all.find(includes) as Part).replace(/^claude$/, 'share'),
            pick: ({ counts }) => counts.filter(includes),
          }))
      : [{ title: 'Selected', key: 'share', pick: ({ counts }) => counts }];
  const order = ORDERS.get(sort ?? '') ?? columns.filter(({ key }) => key === sort).map(byShare)[0];
  const shown = rows.toSorted((a, b) => pinned(a, b) || (order?.(a, b) ?? 0)).slice(0, most);
  const sortable = (kind: string, title: string, key = kind): HTMLElement => {
    const link = element('a.sort', title, { id: `sort-${key}`, href: linkTo({ sort: sort === key ? null : key }) });
    const direction = key === 'name' ? 'ascending' : 'descending';
    return element(`th.of-${kind}`, link, { scope: 'col', ...(sort === key && { 'aria-sort': direction }) });
  };
  const head = element('tr', [
    sortable('name', 'Name'),
    sortable('lines', 'Lines'),
    element('th.of-stripes', 'Who wrote it', { scope: 'col' }),
    ...columns.map(({ title, key }) => sortable('share', title, key)),
    sortable('time', 'Last touched by'),
  ]);
  const more = rows.length - shown.length;
  return element('section.listing', [
    element('table', [
      element('thead', head),
      element(
        'tbody',
        shown.map((row) => renderRow(row, columns, line)),
      ),
    ]),
    more > 0 && element('p.empty', `And ${count(more, 'more file')}. Type to narrow the list.`),
  ]);
}

function byShare({ pick }: ShareColumn): Order {
  const share = (row: Row): number => linesIn(pick(row)) / (row.item.lines || 1);
  return (a, b) => share(b) - share(a) || b.item.lines - a.item.lines;
}

function renderRow(row: Row, columns: ShareColumn[], line: string | null): HTMLElement {
  const { item, name, counts, last } = row;
  const { path, file, isGenerated, lines } = item;
  const hasLines = !file?.absence || file.absence === 'secret' || file.absence === 'large';
  return element('tr', [
    element('td.of-name', [
      element(file ? 'a' : 'a.folder', name, { href: linkToPath(path, line) }),
      isGenerated && element('span.tag', 'generated'),
    ]),
    element('td.of-lines', hasLines ? grouped(lines) : file.absence),
    element('td.of-stripes', lines > 0 && renderBar(counts, lines), { title: describeShades(counts, item.counts) }),
    ...columns.map(({ pick }) => element('td.of-share', spellShare(pick(row), item.counts))),
    element('td.of-time', last && `${last.who}, ${last.day}`),
  ]);
}

function listFilesBelow(item: Item): Item[] {
  return item.file ? [item] : item.children.flatMap(listFilesBelow);
}
