import { linesIn, splitGenerated, type Tally } from '../../model/tally.ts';
import { getOrInsert } from '../../util/collections.ts';
import type { PageFile, PageVerdict } from './data.ts';
import { report, tallyFile } from './report.ts';

/** A file or a folder. */
export class Item {
  readonly children: Item[] = [];
  /** Every file at or below this item. */
  readonly files: PageFile[] = [];
  /** Whether all of `files` are generated. */
  isGenerated = false;
  /** The files that count towards the item's shares. Generated files are left out, unless there are no others. */
  counted: PageFile[] = [];
  /** The lines of `counted`. Every figure about the item comes from these. */
  counts: Tally<PageVerdict> = [];
  lines = 0;

  /** `file` is null for a folder. */
  constructor(
    readonly name: string,
    readonly path: string,
    readonly parent: Item | null,
    readonly file: PageFile | null,
  ) {
    parent?.children.push(this);
  }
}

export const top = new Item(report.title, '', null, null);
/** The items by path. A folder's path ends in a slash, because a deleted file may have had the same name. */
const items = new Map([['', top]]);

for (const file of report.files) {
  let item = top;
  top.files.push(file);
  for (const name of file.path.split(/(?<=\/)/)) {
    const [parent, path] = [item, item.path + name];
    item = getOrInsert(items, path, () => new Item(name, path, parent, path === file.path ? file : null));
    item.files.push(file);
  }
}
for (const item of items.values()) {
  item.isGenerated = item.files.length > 0 && item.files.every((file) => file.generated);
  item.counted = splitGenerated(item.files).counted;
  item.counts = item.counted.flatMap(tallyFile);
  item.lines = linesIn(item.counts);
}

/** Returns the item at `path`, which may begin with `./` and need not end in a folder's slash. */
export function itemAt(path: string): Item | undefined {
  const plain = path.replace(/^\.?(?:\/|$)/, '');
  return items.get(path) ?? items.get(plain) ?? items.get(`${plain}/`);
}

/** Skips folders that hold nothing but one other item. */
export function descend(item: Item): Item {
  const [only, other] = item.children;
  return only && !other ? descend(only) : item;
}

/** Lists the items from the top folder down to `item`. */
export function listTrail(item: Item): Item[] {
  return [...(item.parent ? listTrail(item.parent) : []), item];
}
