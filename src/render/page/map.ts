import { type HierarchyRectangularNode, hierarchy, treemap, treemapSquarify } from 'd3-hierarchy';
import { count } from '../../util/numbers.ts';
import { element } from './dom.ts';
import { linkToPath, passesFilter } from './place.ts';
import { describeShades, renderBar } from './shares.ts';
import { descend, type Item } from './tree.ts';

type Tile = HierarchyRectangularNode<Item>;

// These sizes are in pixels.
const HEADING = 20;
const GAP = 2;
const SMALLEST_OPEN_FOLDER = 46;
const SMALLEST_LABELLED = { width: 56, height: 24 };
/** With more tiles than this, the Tab key skips the map and goes to the list of files. */
const MAX_TAB_STOPS = 12;

/** Renders a map of `folder`. A file's area shows its length, and its stripes show who wrote it. */
export function renderTreeMap(folder: Item, open: Item, who: string | null): HTMLElement {
  const map = element(`nav.map.${open.file ? 'strip' : 'full'}`, [], { 'aria-label': 'Map of the files' });
  const draw = (): void => {
    const top = layOut(folder, map.clientWidth, map.clientHeight);
    const tiles = listVisibleTiles(top).map((tile) => renderTile(tile, top, open, who));
    if (tiles.length > MAX_TAB_STOPS) for (const tile of tiles) tile.tabIndex = -1;
    map.replaceChildren(...tiles);
  };
  new ResizeObserver(draw).observe(map);
  return map;
}

function layOut(folder: Item, width: number, height: number): Tile {
  // Generated files are left off the map of other files, because a lock file would take the room of all the rest.
  const isMapped = ({ lines, isGenerated }: Item): boolean => lines > 0 && isGenerated === folder.isGenerated;
  const tree = hierarchy(folder, ({ children }) => children.filter(isMapped).map(descend))
    .sum(({ file, lines }) => (file ? lines : 0))
    .sort((a, b) => b.data.lines - a.data.lines);
  return treemap<Item>()
    .tile(treemapSquarify.ratio(1))
    .size([width, height])
    .round(true)
    .paddingInner(GAP)
    .paddingOuter(({ depth }) => (depth ? GAP + 1 : 0))
    .paddingTop(({ depth }) => (depth ? HEADING : 0))(tree);
}

/** A folder too small to show its files is one tile. */
function isOpenFolder({ children, x0, x1, y0, y1 }: Tile): boolean {
  return children !== undefined && Math.min(x1 - x0, y1 - y0) >= SMALLEST_OPEN_FOLDER;
}

function listVisibleTiles({ children = [] }: Tile): Tile[] {
  return children
    .filter(({ x0, x1, y0, y1 }) => x1 > x0 && y1 > y0)
    .flatMap((tile) => [tile, ...(isOpenFolder(tile) ? listVisibleTiles(tile) : [])]);
}

function renderTile(tile: Tile, top: Tile, open: Item, who: string | null): HTMLElement {
  const { data: item, x0, x1, y0, y1 } = tile;
  const [width, height] = [x1 - x0, y1 - y0];
  const shares = item.counts.filter((verdict) => passesFilter(who, verdict));
  const title = [item.path, count(item.lines, 'line'), describeShades(shares, item.counts)].filter(Boolean).join(' · ');
  const fits = width >= SMALLEST_LABELLED.width && height >= SMALLEST_LABELLED.height;
  const label = element('span.label', item.path.slice((tile.parent ?? top).data.path.length));
  const attributes = { href: linkToPath(item.path), title, 'aria-label': title };
  const made = isOpenFolder(tile)
    ? element('a.group', label, attributes)
    : element('a.tile', [renderBar(shares, item.lines), fits && label], attributes);
  made.classList.toggle('unmatched', shares.length === 0);
  if (item === open) made.setAttribute('aria-current', 'page');
  Object.assign(made.style, { left: `${x0}px`, top: `${y0}px`, width: `${width}px`, height: `${height}px` });
  return made;
}
