import { groupBy } from '../../util/collections.ts';
import { widthOf } from '../terminal/width.ts';
import { truncate } from '../text.ts';

/**
 * Shortens printable paths to at most `width` columns, so that they can still be told apart. Folders are cut first, and
 * then the middle of the name. If that makes two paths alike, each keeps the part where it differs from the others. If
 * they are still alike, each gets its number in the list.
 */
export function shortenPaths(paths: readonly string[], width: number): string[] {
  const names = paths.map((path) => shorten(path, width));
  const findAlike = (): number[][] =>
    [...groupBy(names.keys(), (index) => names[index]).values()].filter((alike) =>
      alike.some((index) => paths[index] !== paths[alike[0] ?? 0]),
    );
  for (const alike of findAlike()) {
    const rivals = alike.map((index) => paths[index] ?? '');
    for (const index of alike) names[index] = cutAroundDifference(paths[index] ?? '', rivals, width);
  }
  for (const index of findAlike().flat()) {
    const mark = ` #${index + 1}`;
    names[index] = shorten(paths[index] ?? '', width - mark.length) + mark;
  }
  return names;
}

function shorten(path: string, width: number): string {
  if (widthOf(path) <= width) return path;
  const parts = path.split('/');
  const fitting = parts.map((_, index) => `…/${parts.slice(index + 1).join('/')}`).slice(0, -1);
  const name = parts.at(-1) ?? '';
  const whole = [...fitting, name].find((one) => widthOf(one) <= width);
  if (whole) return whole;
  const tail = Math.ceil(width / 2);
  return truncate(name, width - tail + 1) + truncate(name, tail, 'end').slice(1);
}

function cutAroundDifference(path: string, rivals: readonly string[], width: number): string {
  if (widthOf(path) <= width) return path;
  const characters = [...path];
  const firstDifference = (other: string[]): number =>
    characters.findIndex((character, index) => character !== other[index]);
  const place = rivals.reduce((latest, rival) => Math.max(latest, firstDifference([...rival])), 0);
  // The kept part begins at the start of the word that differs.
  const wordStart = characters.slice(0, place).findLastIndex((character) => /[/_. -]/.test(character)) + 1;
  const start = Math.max(wordStart, place - Math.floor(width / 4));
  const rest = (start ? '…' : '') + characters.slice(start).join('');
  if (widthOf(rest) <= width) return truncate(path, width, 'end');
  const head = Math.ceil(width / 2);
  return truncate(rest, head) + truncate(rest, width - head + 1, 'end').slice(1);
}
