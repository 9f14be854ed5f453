import { element, withCode } from './dom.ts';
import { fileView } from './file.ts';
import { filterName, filters } from './filters.ts';
import { listing } from './listing.ts';
import { treeMap } from './map.ts';
import { currentPlace, linkTo, linkToPath } from './place.ts';
import { report } from './report.ts';
import { count, linesIn, sharesOf } from './shares.ts';
import { type Item, itemAt, trailOf } from './tree.ts';

/** The map above a file shows the largest folder around it with no more files than this. */
const MOST_FILES_IN_STRIP = 12;

const main = element('main', [], { tabindex: '-1' });
const side = element('nav.side', [], { 'aria-label': 'Filter by who wrote it' });
const notes = report.notes.map((note) => element('p.note', withCode(note)));

document.body.append(banner(), main, side);
render();
addEventListener('hashchange', () => {
  const focused = document.activeElement?.id;
  render();
  // What had the focus has been replaced.
  (document.getElementById(focused || 'code') ?? main).focus({ preventScroll: true });
});

function render(): void {
  const place = currentPlace();
  const item = itemAt(place.path);
  const trail = trailOf(item);
  const folder = item.file
    ? (trail.find(({ files }) => files.length <= MOST_FILES_IN_STRIP && files.length > 1) ?? item.parent)
    : item;
  const hasMap = folder && folder.lines > 0 && folder.files.length > 1;
  document.title = `${item.path || report.title} · cc-blame`;
  main.replaceChildren(
    heading(item, trail, place.who),
    ...(hasMap ? [treeMap(folder, item, place.who)] : []),
    item.file ? fileView(item.file, place) : listing(item, place.who),
  );
  main.scrollTop = 0;
  side.replaceChildren(...filters(item, place.who), ...notes);
}

function heading(item: Item, trail: Item[], who: string | null): HTMLElement {
  const crumbs = trail.map(({ name, path, parent, file }) => {
    const text = parent || file ? name : `${name}/`;
    return path === item.path ? element('strong', text) : element('a', text, { href: linkToPath(path) });
  });
  const size = [!item.file && count(item.files.length, 'file'), count(item.lines, 'line')].filter(Boolean).join(' · ');
  const chosen = who !== null && `${filterName(who)}: ${count(linesIn(sharesOf(item.files, who)), 'line')}`;
  return element('div.heading', [
    element('h1', crumbs),
    element('span.size', size),
    chosen && element('a.chip', `${chosen}  ✕`, { href: linkTo({ who: null }), title: 'Clear the filter' }),
  ]);
}

function banner(): HTMLElement {
  const { style } = document.documentElement;
  const toggle = element('button', 'Light / dark', { type: 'button' });
  toggle.addEventListener('click', () => {
    const isDark = style.colorScheme
      ? style.colorScheme === 'dark'
      : matchMedia('(prefers-color-scheme: dark)').matches;
    style.colorScheme = isDark ? 'light' : 'dark';
  });
  return element('header', [
    element('span.brand', [element('span.logo'), 'cc-blame']),
    element('span.subtitle', `${report.title} · ${report.subtitle}`),
    report.hasPrompts
      ? element('span.notice.warning', 'This page contains prompts and source code')
      : element('span.notice', 'This page contains source code, and no prompts'),
    toggle,
  ]);
}
