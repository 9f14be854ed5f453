import { maxBy } from '../../util/collections.ts';
import { element } from './dom.ts';
import { linkToPath } from './place.ts';
import { bar, count, describe, grouped, linesIn, percent, type Shares, sharesOf } from './shares.ts';
import { descend, type Item } from './tree.ts';

const MOST_FOUND = 300;

/** A folder's files and folders. With a filter or a search, the files at any depth that fit. */
export function listing(folder: Item, who: string | null): HTMLElement {
  const search = element('input', [], { type: 'search', placeholder: 'Find a file', 'aria-label': 'Find a file' });
  const results = element('div');
  const update = (): void => results.replaceChildren(...table(folder, who, (search as HTMLInputElement).value));
  search.addEventListener('input', update);
  update();
  return element('section.listing', [search, results]);
}

function table(folder: Item, who: string | null, query: string): HTMLElement[] {
  const isFlat = who !== null || query !== '';
  const candidates = isFlat ? filesBelow(folder) : folder.children.map(descend);
  const found = candidates
    .filter(({ path }) => path.toLowerCase().includes(query.toLowerCase()))
    .map((item) => ({ item, shares: sharesOf(item.files, who) }))
    .filter(({ shares }) => who === null || shares.length > 0)
    .sort((a, b) => Number(!b.item.file) - Number(!a.item.file) || linesIn(b.shares) - linesIn(a.shares));
  if (found.length === 0) return [element('p.empty', 'No files fit.')];
  const shown = isFlat ? found.slice(0, MOST_FOUND) : found;
  const titles = ['Name', 'Lines', 'Who wrote it', who === null ? 'Claude' : 'Selected', 'Last touched by'];
  const head = element(
    'tr',
    titles.map((title) => element('th', title, { scope: 'col' })),
  );
  const rows = shown.map(({ item, shares }) => row(item, item.path.slice(folder.path.length), shares, who));
  const more = found.length - shown.length;
  return [
    element('table', [element('thead', head), element('tbody', rows)]),
    ...(more ? [element('p.empty', `And ${count(more, 'more file')}. Type to narrow the list.`)] : []),
  ];
}

function row({ path, file, files, lines }: Item, name: string, shares: Shares, who: string | null): HTMLElement {
  const counted = who === null ? shares.filter(([shade]) => shade === 'claude' || shade === 'guess') : shares;
  const mark = counted.some(([shade]) => shade === 'guess') ? '?' : '';
  const last = maxBy(files, ({ lastTouched }) => lastTouched.time)?.lastTouched;
  const hasLines = file?.absence !== 'binary' && file?.absence !== 'deleted';
  return element('tr', [
    element('td', element(file ? 'a' : 'a.folder', name, { href: linkToPath(path) })),
    element('td', hasLines ? grouped(lines) : file?.absence),
    element('td', lines > 0 && bar(shares, lines), { title: describe(shares, lines) }),
    element('td', counted.length > 0 && percent(linesIn(counted), lines) + mark),
    element('td', last && `${last.who}, ${last.day}`),
  ]);
}

function filesBelow(item: Item): Item[] {
  return item.file ? [item] : item.children.flatMap(filesBelow);
}
