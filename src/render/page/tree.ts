import { entry } from '../../util/collections.ts';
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
  lines: number;
}

const top: Item = { name: report.title, path: '', parent: null, file: null, children: [], files: [], lines: 0 };
/** A folder's path ends in a slash, as a deleted file may have had its name. */
const items = new Map([['', top]]);

for (const file of report.files) {
  const lines = file.runs.reduce((total, [length]) => total + length, 0);
  const trail = [top];
  for (const name of file.path.split(/(?<=\/)/)) {
    const parent = trail.at(-1) as Item;
    const path = parent.path + name;
    const make = (): Item => {
      const item = { name, path, parent, file: path === file.path ? file : null, children: [], files: [], lines: 0 };
      parent.children.push(item);
      return item;
    };
    trail.push(entry(items, path, make));
  }
  for (const item of trail) {
    item.files.push(file);
    item.lines += lines;
  }
}

/** The item at `path`, or else the deepest that holds the whole page. */
export function itemAt(path: string | null): Item {
  return (path === null ? undefined : items.get(path)) ?? descend(top);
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
