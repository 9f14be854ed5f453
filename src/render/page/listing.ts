import { maxBy } from '../../util/collections.ts';
import { element } from './dom.ts';
import { linkTo, linkToPath, type Place } from './place.ts';
import { bar, count, describe, grouped, linesIn, type Shares, sharesOf, shareText } from './shares.ts';
import { descend, type Item } from './tree.ts';

interface Row {
  item: Item;
  name: string;
  shares: Shares;
  /** The lines that `shares` are out of. */
  total: number;
  /** Claude's part of `shares`, or all that the filter leaves. */
  counted: Shares;
  last: Item['files'][number]['lastTouched'] | undefined;
}

type Order = (a: Row, b: Row) => number;

const MOST_FOUND = 300;
const ORDERS = new Map<string, Order>([
  ['name', (a, b) => a.name.localeCompare(b.name)],
  ['lines', (a, b) => b.total - a.total],
  ['share', (a, b) => linesIn(b.counted) / (b.total || 1) - linesIn(a.counted) / (a.total || 1) || b.total - a.total],
  ['time', (a, b) => (b.last?.time ?? 0) - (a.last?.time ?? 0)],
]);
const USUAL_ORDER: Order = (a, b) =>
  Number(!b.item.file) - Number(!a.item.file) ||
  Number(a.item.isGenerated) - Number(b.item.isGenerated) ||
  linesIn(b.shares) - linesIn(a.shares);

/** A folder's files and folders. With a filter, the files at any depth that pass it. */
export function listing(folder: Item, place: Place): HTMLElement {
  const items = place.who === null ? folder.children.map(descend) : filesBelow(folder);
  const rows = rowsOf(items, folder, place).sort(USUAL_ORDER);
  return element('section.listing', table(rows, place, place.who === null ? rows.length : MOST_FOUND));
}

/** The files whose path holds every word of the search. One of that very path or name comes first. */
export function searchResults(top: Item, place: Place): HTMLElement {
  const query = (place.find ?? '')
    .trim()
    .toLowerCase()
    .replaceAll('\\', '/')
    .replace(/^\.?\/+/, '');
  const words = query.split(/\s+/);
  const rank = ({ item }: Row): number => [item.name.toLowerCase(), item.path.toLowerCase()].lastIndexOf(query);
  const items = filesBelow(top).filter(({ path }) => words.every((word) => path.toLowerCase().includes(word)));
  const rows = rowsOf(items, top, place).sort((a, b) => rank(b) - rank(a) || USUAL_ORDER(a, b));
  return element('section.listing', table(rows, place, MOST_FOUND));
}

function rowsOf(items: Item[], folder: Item, { who }: Place): Row[] {
  const rows = items.map((item): Row => {
    const shares = sharesOf(item.counted, who);
    return {
      item,
      name: item.path.slice(folder.path.length),
      shares,
      total: item.lines,
      counted: who === null ? shares.filter(([shade]) => shade === 'claude' || shade === 'guess') : shares,
      last: maxBy(item.files, ({ lastTouched }) => lastTouched.time)?.lastTouched,
    };
  });
  return rows.filter(({ shares }) => who === null || shares.length > 0);
}

function table(rows: Row[], { who, sort }: Place, most: number): HTMLElement[] {
  if (rows.length === 0)
    return [element('p.empty', who === null ? 'No files fit.' : 'No files fit, with this filter.')];
  const order = ORDERS.get(sort ?? '');
  const shown = (order ? rows.toSorted(order) : rows).slice(0, most);
  const sortable = (title: string, key: string): HTMLElement => {
    const link = element('a.sort', title, { id: `sort-${key}`, href: linkTo({ sort: sort === key ? null : key }) });
    const direction = key === 'name' ? 'ascending' : 'descending';
    return element('th', link, { scope: 'col', ...(sort === key && { 'aria-sort': direction }) });
  };
  const head = element('tr', [
    sortable('Name', 'name'),
    sortable('Lines', 'lines'),
    element('th', 'Who wrote it', { scope: 'col' }),
    sortable(who === null ? 'Claude' : 'Selected', 'share'),
    sortable('Last touched by', 'time'),
  ]);
  const more = rows.length - shown.length;
  return [
    element('table', [element('thead', head), element('tbody', shown.map(rowElement))]),
    ...(more ? [element('p.empty', `And ${count(more, 'more file')}. Type to narrow the list.`)] : []),
  ];
}

function rowElement({ item: { path, file, isGenerated }, name, shares, total, counted, last }: Row): HTMLElement {
  const hasLines = !file?.absence || file.absence === 'secret' || file.absence === 'large';
  return element('tr', [
    element('td', [
      element(file ? 'a' : 'a.folder', name, { href: linkToPath(path) }),
      isGenerated && element('span.tag', 'generated'),
    ]),
    element('td', hasLines ? grouped(total) : file.absence),
    element('td', total > 0 && bar(shares, total), { title: describe(shares, total) }),
    element('td', shareText(counted, total)),
    element('td', last && `${last.who}, ${last.day}`),
  ]);
}

function filesBelow(item: Item): Item[] {
  return item.file ? [item] : item.children.flatMap(filesBelow);
}
