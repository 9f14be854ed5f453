import type { BlamedFile } from '../../engine/index.ts';
import { groupBy, sum } from '../../util/collections.ts';

const MAX_ROWS = 30;

/**
 * Splits the files below `folder` into about a screenful of groups, sorted by name. The group `a/` holds everything
 * below a folder, and `a/*` only the files directly in it. The largest folders are split first.
 */
export function groupByFolder(folder: string, files: readonly BlamedFile[]): [name: string, files: BlamedFile[]][] {
  const start = folder ? folder.length + 1 : 0;
  const open = (name: string, members: readonly BlamedFile[]): [string, BlamedFile[]][] => [
    ...groupBy(members, ({ path }) => name + (/^[^/]*\//.exec(path.slice(start + name.length))?.[0] ?? '*')),
  ];
  const sizeOf = ([, members]: [string, BlamedFile[]]): number => sum(members, ({ lines }) => lines.length);
  const total = sum(files, ({ lines }) => lines.length);
  const closed: [string, BlamedFile[]][] = [];
  const waiting = open('', files);
  for (;;) {
    const largest = waiting.sort((a, b) => sizeOf(a) - sizeOf(b)).pop();
    if (!largest) return closed.sort(([a], [b]) => (a < b ? -1 : 1));
    const parts = largest[0].endsWith('/') ? open(...largest) : [];
    const hasFolders = parts.some(([name]) => name.endsWith('/'));
    // A folder with more than half of all lines may take extra rows, because one row for it would say nothing.
    const room = 2 * sizeOf(largest) > total ? 2 * MAX_ROWS : MAX_ROWS;
    if (hasFolders && closed.length + waiting.length + parts.length <= room) waiting.push(...parts);
    else closed.push(largest);
  }
}
