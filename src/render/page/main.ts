import { splitGenerated } from '../../model/tally.ts';
import { count } from '../../util/numbers.ts';
import { describeGenerated, describeShares } from '../shares.ts';
import { renderBanner } from './banner.ts';
import { element, withCode } from './dom.ts';
import { renderFile } from './file.ts';
import { renderFilterChip, renderFilters } from './filters.ts';
import { renderListing, renderSearchResults } from './listing.ts';
import { renderTreeMap } from './map.ts';
import { amendPlace, findFilter, linkToPath, type Place, parseLines, readPlace, splitLocation } from './place.ts';
import { report, tallyFile } from './report.ts';
import { descend, type Item, itemAt, listTrail, top } from './tree.ts';

/** The map above a file shows the largest folder around it with no more files than this. */
const MAX_FILES_IN_STRIP = 12;

const search = element('input', [], {
  id: 'search',
  type: 'search',
  placeholder: 'Find a file',
  'aria-label': 'Find a file',
}) as HTMLInputElement;
const [title, view] = [element('div.title'), element('div.view')];
const main = element('main', [element('div.heading', [title, search]), view], { tabindex: '-1' });
const side = element('nav.side', [], { 'aria-label': 'Filter by who wrote it' });
const notes = report.notes.map((note) => element('p.note', withCode(note)));
/** How far the page was scrolled at each URL when the user left it. */
const scrolls = new Map<string, number>();
let shown = new AbortController();

document.body.append(renderBanner(), main, side);
search.value = readPlace().find ?? '';
render();
document.getElementById('code')?.focus({ preventScroll: true });

search.addEventListener('input', () => {
  amendPlace({ find: search.value || null });
  render();
});
search.addEventListener('keydown', ({ key }) => {
  const first = search.value.trim() ? view.querySelector<HTMLElement>('tbody a') : null;
  if (key === 'Enter') first?.click();
  if (key === 'ArrowDown') first?.focus();
});
addEventListener('hashchange', ({ oldURL, newURL }) => {
  const focused = document.activeElement?.id ?? '';
  scrolls.set(oldURL, main.scrollTop);
  const isSorting = focused.startsWith('sort-');
  search.value = readPlace().find ?? '';
  render();
  main.scrollTop = scrolls.get(isSorting ? oldURL : newURL) ?? 0;
  // On a narrow screen, the filters are below what they change, so the focus cannot stay on them.
  scrollTo({ top: 0 });
  const isBeside = side.offsetTop < main.offsetTop + main.offsetHeight / 2;
  const again = isSorting || (isBeside && focused.startsWith('filter-')) ? document.getElementById(focused) : null;
  if (again) again.focus();
  else
    (document.getElementById('code') ?? title.querySelector<HTMLElement>('.chip') ?? main).focus({
      preventScroll: true,
    });
});

function render(): void {
  shown.abort();
  shown = new AbortController();
  const asked = readPlace();
  const { path, line } = asked.path === null || itemAt(asked.path) ? asked : splitLocation(asked.path);
  const found = path === null ? descend(top) : itemAt(path);
  const item = found ?? descend(top);
  const place = { ...asked, line: asked.line ?? line, who: asked.who && findFilter(asked.who) };
  const problems = [
    !found && `${asked.path} is not in this page.`,
    asked.who && !place.who && `Nobody in this page goes by ${asked.who}.`,
    item.file &&
      place.line &&
      !parseLines(place.line, item.lines) &&
      `There is no line ${place.line}: the file has ${count(item.lines, 'line')}.`,
  ];
  document.title = `${item.path || report.title} · cc-blame`;
  title.replaceChildren(...renderHeading(item, place.who));
  view.replaceChildren(
    ...problems.flatMap((problem) => (problem ? element('p.problem', problem, { role: 'alert' }) : [])),
    ...(place.find?.trim() ? [renderSearchResults(top, place)] : renderContents(item, place)),
  );
  side.replaceChildren(...renderFilters(item, place.who), ...notes);
}

function renderContents(item: Item, place: Place): HTMLElement[] {
  const folder = item.file
    ? (listTrail(item).find(({ files }) => files.length <= MAX_FILES_IN_STRIP && files.length > 1) ?? item.parent)
    : item;
  const caveats = describeGenerated(splitGenerated(item.files).apart.map(tallyFile));
  const hasMap = folder && folder.lines > 0 && folder.files.length > 1;
  return [
    ...(caveats ? [element('p.caveats', caveats)] : []),
    ...(hasMap ? [renderTreeMap(folder, item, place.who)] : []),
    item.file ? renderFile(item.file, place, shown.signal) : renderListing(item, place),
  ];
}

function renderHeading(item: Item, who: string | null): HTMLElement[] {
  const crumbs = listTrail(item).map(({ name, path, parent, file }) => {
    const text = parent || file ? name : `${name}/`;
    return path === item.path ? element('strong', text) : element('a', text, { href: linkToPath(path) });
  });
  const facts = [
    !item.file && count(item.counted.length, 'file'),
    item.isGenerated && 'generated',
    count(item.lines, 'line'),
    describeShares(item.counts),
  ];
  return [
    element('h1', crumbs),
    element('span.size', facts.filter(Boolean).join(' · ')),
    ...(who === null ? [] : [renderFilterChip(item, who)]),
  ];
}
