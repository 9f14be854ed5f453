import { entry, sum } from '../../util/collections.ts';
import type { PageFile } from './data.ts';
import { report } from './report.ts';

/** A file or a folder. */
export interface Item {
  name: string;
  path: string;
  parent: Item | null;
  /** Null for a folder. */
  file: PageFile | null;
  children: Item[];
  /** Every file at or below it. */
  files: PageFile[];
  /** All of `files` are generated. */
  isGenerated: boolean;
  /** The files that its shares are taken of: without the generated ones, unless that leaves none. */
  counted: PageFile[];
  /** Of `counted`. */
  lines: number;
  shares: string;
  caveats: string;
}

const headlines = new Map(report.headlines.map(({ path, ...headline }) => [path, headline]));

export const top = newItem(report.title, '', null, null);
/** A folder's path ends in a slash, as a deleted file may have had its name. */
const items = new Map([['', top]]);

for (const file of report.files) {
  let item = top;
  top.files.push(file);
  for (const name of file.path.split(/(?<=\/)/)) {
    const [parent, path] = [item, item.path + name];
    item = entry(items, path, () => newItem(name, path, parent, path === file.path ? file : null));
    item.files.push(file);
  }
}
for (const item of items.values()) {
  item.isGenerated = item.files.length > 0 && item.files.every((file) => file.generated);
  item.counted = item.files.filter((file) => file.generated === item.isGenerated);
  item.lines = sum(item.counted, ({ runs }) => sum(runs, ([length]) => length));
}

/** The item at `path`, which may begin with `./` and need not end in a folder's slash. */
export function itemAt(path: string): Item | undefined {
  const plain = path.replace(/^\.?(?:\/|$)/, '');
  return items.get(path) ?? items.get(plain) ?? items.get(`${plain}/`);
}

/** Skips folders that hold nothing but one other item. */
export function descend(item: Item): Item {
  const [only, other] = item.children;
  return only && !other ? descend(only) : item;
}

/** From the top down to `item`. */
export function trailOf(item: Item): Item[] {
  return [...(item.parent ? trailOf(item.parent) : []), item];
}

function newItem(name: string, path: string, parent: Item | null, file: PageFile | null): Item {
  const { shares = '', caveats = '' } = headlines.get(path) ?? {};
  const item = {
    name,
    path,
    parent,
    file,
    children: [],
    files: [],
    isGenerated: false,
    counted: [],
    lines: 0,
    shares,
    caveats,
  };
  parent?.children.push(item);
  return item;
}
