import { diffArrays } from 'diff';
import { entry } from '../util/collections.ts';

export const UNMATCHED = -1;

// Past this, a stretch with no unique line counts as rewritten: an exact diff would take quadratic time.
const MOST_DIFFERENCES = 400;

export type DiffRange = [oldStart: number, oldEnd: number, newStart: number, newEnd: number];

/** Items that are counted from 0 with few gaps, such as a `LineTable` gives, so that they can index an array. */
export type LineIds = readonly number[];

/**
 * A patience diff: for each item of `after`, the index of the same item in `before`, or UNMATCHED. Matches keep their
 * order. Items that are unique on both sides are matched first, which keeps braces with the code they belong to.
 */
export function matchIds(before: LineIds, after: LineIds): Int32Array {
  const matches = new Int32Array(after.length).fill(UNMATCHED);
  const spans: DiffRange[] = [[0, before.length, 0, after.length]];
  for (let span = spans.pop(); span; span = spans.pop()) {
    const rest = matchEnds(before, after, span, matches);
    if (rest[0] < rest[1] && rest[2] < rest[3]) matchInside(before, after, rest, matches, spans);
  }
  return matches;
}

/** Like `matchIds`, for items of any kind. */
export function matchSequences<Item>(before: readonly Item[], after: readonly Item[]): Int32Array {
  const exactIds = new Map<Item, number>();
  const exactIdOf = (item: Item): number => entry(exactIds, item, () => exactIds.size);
  return matchIds(before.map(exactIdOf), after.map(exactIdOf));
}

/** The stretches between matches in which either side has something left over. */
export function diffRangesOf(matches: Int32Array, beforeLength: number): DiffRange[] {
  const gaps: DiffRange[] = [];
  let oldStart = 0;
  let newStart = 0;
  for (let index = 0; index <= matches.length; index++) {
    const match = index < matches.length ? (matches[index] as number) : beforeLength;
    if (match === UNMATCHED) continue;
    if (match > oldStart || index > newStart) gaps.push([oldStart, match, newStart, index]);
    oldStart = match + 1;
    newStart = index + 1;
  }
  return gaps;
}

/** Matches what is the same at the start and at the end of a span, and returns the rest. */
function matchEnds(before: LineIds, after: LineIds, span: DiffRange, matches: Int32Array): DiffRange {
  let [oldStart, oldEnd, newStart, newEnd] = span;
  while (oldStart < oldEnd && newStart < newEnd && before[oldStart] === after[newStart])
    matches[newStart++] = oldStart++;
  while (oldStart < oldEnd && newStart < newEnd && before[oldEnd - 1] === after[newEnd - 1])
    matches[--newEnd] = --oldEnd;
  return [oldStart, oldEnd, newStart, newEnd];
}

/** Adds the stretches between its matches to `spans`. */
function matchInside(before: LineIds, after: LineIds, span: DiffRange, matches: Int32Array, spans: DiffRange[]): void {
  const { olds, news, shareAny } = uniquePairs(before, after, span);
  if (olds.length === 0) {
    if (shareAny) matchExactly(before, after, span, matches);
    return;
  }
  let [oldStart, oldEnd, newStart, newEnd] = span;
  for (const pair of longestRising(olds)) {
    const oldIndex = olds[pair] as number;
    const newIndex = news[pair] as number;
    matches[newIndex] = oldIndex;
    if (oldStart < oldIndex && newStart < newIndex) spans.push([oldStart, oldIndex, newStart, newIndex]);
    oldStart = oldIndex + 1;
    newStart = newIndex + 1;
  }
  spans.push([oldStart, oldEnd, newStart, newEnd]);
}

const ABSENT = 0;
const REPEATED = -1;

/** By exactId: where an item is, from 1. Far quicker than a map, and so used again and again. */
class Places {
  #places = new Int32Array(1024);

  of(item: number): number {
    return item < this.#places.length ? (this.#places[item] as number) : ABSENT;
  }

  fill(items: LineIds, start: number, end: number): void {
    for (let index = start; index < end; index++) {
      const item = items[index] as number;
      if (item >= this.#places.length) this.#grow(2 * item);
      this.#places[item] = this.#places[item] === ABSENT ? index + 1 : REPEATED;
    }
  }

  clear(items: LineIds, start: number, end: number): void {
    for (let index = start; index < end; index++) this.#places[items[index] as number] = ABSENT;
  }

  #grow(length: number): void {
    const grown = new Int32Array(length);
    grown.set(this.#places);
    this.#places = grown;
  }
}

const [oldPlaces, newPlaces] = [new Places(), new Places()];

/** The indexes on both sides of each item that is unique on both, in the order of `after`. */
function uniquePairs(
  before: LineIds,
  after: LineIds,
  span: DiffRange,
): { olds: number[]; news: number[]; shareAny: boolean } {
  const olds: number[] = [];
  const news: number[] = [];
  let shareAny = false;
  oldPlaces.fill(before, span[0], span[1]);
  newPlaces.fill(after, span[2], span[3]);
  for (let index = span[2]; index < span[3]; index++) {
    const item = after[index] as number;
    const place = oldPlaces.of(item);
    shareAny ||= place !== ABSENT;
    if (place === ABSENT || place === REPEATED || newPlaces.of(item) === REPEATED) continue;
    olds.push(place - 1);
    news.push(index);
  }
  oldPlaces.clear(before, span[0], span[1]);
  newPlaces.clear(after, span[2], span[3]);
  return { olds, news, shareAny };
}

/** The indexes of the longest selection of the values that rises. */
function longestRising(values: number[]): number[] {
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
  for (let place = tails.length - 1; place > 0; place--) tails[place - 1] = previous[tails[place] as number] as number;
  return tails;
}

function matchExactly(before: LineIds, after: LineIds, span: DiffRange, matches: Int32Array): void {
  let [oldIndex, oldEnd, newIndex, newEnd] = span;
  const parts = diffArrays(before.slice(oldIndex, oldEnd), after.slice(newIndex, newEnd), {
    maxEditLength: MOST_DIFFERENCES,
  });
  for (const { added, removed, count } of parts ?? []) {
    if (!added && !removed) for (let step = 0; step < count; step++) matches[newIndex + step] = oldIndex + step;
    if (!added) oldIndex += count;
    if (!removed) newIndex += count;
  }
}
