import { diffArrays } from 'diff';
import { getOrInsert } from '../util/collections.ts';

export const UNMATCHED = -1;

// Past this many differences, a range with no unique line counts as rewritten: an exact diff would take quadratic time.
const MAX_DIFFERENCES = 400;

/** Indexes are from 0, ends exclusive. */
export type DiffRange = [oldStart: number, oldEnd: number, newStart: number, newEnd: number];

/** The ids must be small whole numbers, such as a `LineTable` gives, because they index an array. */
export type LineIds = readonly number[];

/**
 * A patience diff: for each item of `after`, the index of the same item in `before`, or UNMATCHED. Matches keep their
 * order. Items that are unique on both sides are matched first, which keeps braces with the code they belong to.
 */
export function matchIds(before: LineIds, after: LineIds): Int32Array {
  const matches = new Int32Array(after.length).fill(UNMATCHED);
  const pending: DiffRange[] = [[0, before.length, 0, after.length]];
  let positions: Positions | undefined;
  for (let range = pending.pop(); range; range = pending.pop()) {
    const rest = matchEnds(before, after, range, matches);
    if (rest[0] === rest[1] || rest[2] === rest[3]) continue;
    // Every later range lies inside this one.
    positions ??= new Positions(before, after, rest);
    const { olds, news, shareAny } = positions.uniquePairs(rest);
    if (olds.length > 0) matchPairs(olds, news, rest, matches, pending);
    else if (shareAny) matchExactly(before, after, rest, matches);
  }
  return matches;
}

/** Like `matchIds`, for items of any kind. */
export function matchSequences<Item>(before: readonly Item[], after: readonly Item[]): Int32Array {
  const ids = new Map<Item, number>();
  const idOf = (item: Item): number => getOrInsert(ids, item, () => ids.size);
  return matchIds(before.map(idOf), after.map(idOf));
}

/** Returns the ranges between matches in which either side has something left over. */
export function findDiffRanges(matches: Int32Array, beforeLength: number): DiffRange[] {
  const ranges: DiffRange[] = [];
  let oldStart = 0;
  let newStart = 0;
  for (let index = 0; index <= matches.length; index++) {
    const match = index < matches.length ? (matches[index] as number) : beforeLength;
    if (match === UNMATCHED) continue;
    if (match > oldStart || index > newStart) ranges.push([oldStart, match, newStart, index]);
    oldStart = match + 1;
    newStart = index + 1;
  }
  return ranges;
}

/** Matches what is the same at the start and at the end of a range, and returns the rest. */
function matchEnds(before: LineIds, after: LineIds, range: DiffRange, matches: Int32Array): DiffRange {
  let [oldStart, oldEnd, newStart, newEnd] = range;
  while (oldStart < oldEnd && newStart < newEnd && before[oldStart] === after[newStart])
    matches[newStart++] = oldStart++;
  while (oldStart < oldEnd && newStart < newEnd && before[oldEnd - 1] === after[newEnd - 1])
    matches[--newEnd] = --oldEnd;
  return [oldStart, oldEnd, newStart, newEnd];
}

/** Matches as many of the pairs as keep their order, and adds what lies between them to `pending`. */
function matchPairs(olds: number[], news: number[], range: DiffRange, matches: Int32Array, pending: DiffRange[]): void {
  let [oldStart, oldEnd, newStart, newEnd] = range;
  for (const pair of findLongestIncreasing(olds)) {
    const oldIndex = olds[pair] as number;
    const newIndex = news[pair] as number;
    matches[newIndex] = oldIndex;
    if (oldStart < oldIndex && newStart < newIndex) pending.push([oldStart, oldIndex, newStart, newIndex]);
    oldStart = oldIndex + 1;
    newStart = newIndex + 1;
  }
  pending.push([oldStart, oldEnd, newStart, newEnd]);
}

const ABSENT = 0;
const REPEATED = -1;

/** Finds the items that occur once on each side of a range. */
class Positions {
  readonly #before: LineIds;
  readonly #after: LineIds;
  /**
   * The table holds two positions for each id, counted from 1: one in `before` and one in `after`. It is far quicker
   * than a map.
   */
  readonly #table: Int32Array;

  constructor(before: LineIds, after: LineIds, [oldStart, oldEnd, newStart, newEnd]: DiffRange) {
    let highest = 0;
    for (let index = oldStart; index < oldEnd; index++) highest = Math.max(highest, before[index] as number);
    for (let index = newStart; index < newEnd; index++) highest = Math.max(highest, after[index] as number);
    this.#before = before;
    this.#after = after;
    this.#table = new Int32Array(2 * (highest + 1));
  }

  /** Returns the indexes on both sides of each item that is unique on both, in the order of `after`. */
  uniquePairs([oldStart, oldEnd, newStart, newEnd]: DiffRange): { olds: number[]; news: number[]; shareAny: boolean } {
    const [before, after, table] = [this.#before, this.#after, this.#table];
    const olds: number[] = [];
    const news: number[] = [];
    let shareAny = false;
    for (let index = oldStart; index < oldEnd; index++) this.#note(2 * (before[index] as number), index);
    for (let index = newStart; index < newEnd; index++) this.#note(2 * (after[index] as number) + 1, index);
    for (let index = newStart; index < newEnd; index++) {
      const key = 2 * (after[index] as number);
      const position = table[key] as number;
      shareAny ||= position !== ABSENT;
      if (position === ABSENT || position === REPEATED || table[key + 1] === REPEATED) continue;
      olds.push(position - 1);
      news.push(index);
    }
    for (let index = oldStart; index < oldEnd; index++) table[2 * (before[index] as number)] = ABSENT;
    for (let index = newStart; index < newEnd; index++) table[2 * (after[index] as number) + 1] = ABSENT;
    return { olds, news, shareAny };
  }

  #note(key: number, index: number): void {
    this.#table[key] = this.#table[key] === ABSENT ? index + 1 : REPEATED;
  }
}

/** Returns the indexes of the longest increasing subsequence. */
function findLongestIncreasing(values: number[]): number[] {
  const tails: number[] = [];
  const previous: number[] = [];
  for (let index = 0; index < values.length; index++) {
    let low = 0;
    let high = tails.length;
    // Most values simply go on the end, so that is tried first.
    for (let middle = high - 1; low < high; middle = (low + high) >> 1) {
      if ((values[tails[middle] as number] as number) < (values[index] as number)) low = middle + 1;
      else high = middle;
    }
    tails[low] = index;
    previous.push(low ? (tails[low - 1] as number) : -1);
  }
  for (let rank = tails.length - 1; rank > 0; rank--) tails[rank - 1] = previous[tails[rank] as number] as number;
  return tails;
}

function matchExactly(before: LineIds, after: LineIds, range: DiffRange, matches: Int32Array): void {
  let [oldIndex, oldEnd, newIndex, newEnd] = range;
  const parts = diffArrays(before.slice(oldIndex, oldEnd), after.slice(newIndex, newEnd), {
    maxEditLength: MAX_DIFFERENCES,
  });
  for (const { added, removed, count } of parts ?? []) {
    if (!added && !removed) for (let step = 0; step < count; step++) matches[newIndex + step] = oldIndex + step;
    if (!added) oldIndex += count;
    if (!removed) newIndex += count;
  }
}
