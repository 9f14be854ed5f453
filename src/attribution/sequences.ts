import { diffArrays } from 'diff';
import { at } from './lines.ts';

export const UNMATCHED = -1;

// Past this, a stretch with no unique line counts as rewritten: an exact diff would take quadratic time.
const MOST_DIFFERENCES = 400;

export type Span = [oldStart: number, oldEnd: number, newStart: number, newEnd: number];

/**
 * A patience diff: for each item of `after`, the index of the same item in `before`, or UNMATCHED. Matches keep their
 * order. Items that are unique on both sides are matched first, which keeps braces with the code they belong to.
 */
export function matchSequences<Item>(before: readonly Item[], after: readonly Item[]): Int32Array {
  const matches = new Int32Array(after.length).fill(UNMATCHED);
  const spans: Span[] = [[0, before.length, 0, after.length]];
  for (let span = spans.pop(); span; span = spans.pop()) {
    let [oldStart, oldEnd, newStart, newEnd] = span;
    while (oldStart < oldEnd && newStart < newEnd && before[oldStart] === after[newStart])
      matches[newStart++] = oldStart++;
    while (oldStart < oldEnd && newStart < newEnd && before[oldEnd - 1] === after[newEnd - 1])
      matches[--newEnd] = --oldEnd;
    if (oldStart === oldEnd || newStart === newEnd) continue;

    const { pairs, shareAny } = uniquePairs(before, after, [oldStart, oldEnd, newStart, newEnd]);
    if (pairs.length === 0) {
      if (shareAny) matchExactly(before, after, [oldStart, oldEnd, newStart, newEnd], matches);
      continue;
    }
    for (const [oldIndex, newIndex] of longestRising(pairs)) {
      matches[newIndex] = oldIndex;
      if (oldStart < oldIndex && newStart < newIndex) spans.push([oldStart, oldIndex, newStart, newIndex]);
      oldStart = oldIndex + 1;
      newStart = newIndex + 1;
    }
    spans.push([oldStart, oldEnd, newStart, newEnd]);
  }
  return matches;
}

/** The stretches between matches in which either side has something left over. */
export function gapsOf(matches: Int32Array, beforeLength: number): Span[] {
  const gaps: Span[] = [];
  let oldStart = 0;
  let newStart = 0;
  for (let index = 0; index <= matches.length; index++) {
    const match = index < matches.length ? at(matches, index) : beforeLength;
    if (match === UNMATCHED) continue;
    if (match > oldStart || index > newStart) gaps.push([oldStart, match, newStart, index]);
    oldStart = match + 1;
    newStart = index + 1;
  }
  return gaps;
}

type Pair = [oldIndex: number, newIndex: number];

function uniquePairs<Item>(
  before: readonly Item[],
  after: readonly Item[],
  span: Span,
): { pairs: Pair[]; shareAny: boolean } {
  const oldPlaces = onlyPlaces(before, span[0], span[1]);
  const pairs: Pair[] = [];
  let shareAny = false;
  for (const [item, newIndex] of onlyPlaces(after, span[2], span[3])) {
    const oldIndex = oldPlaces.get(item);
    if (oldIndex === undefined) continue;
    shareAny = true;
    if (oldIndex !== UNMATCHED && newIndex !== UNMATCHED) pairs.push([oldIndex, newIndex]);
  }
  return { pairs, shareAny };
}

/** Each item's index, or UNMATCHED when it occurs more than once. */
function onlyPlaces<Item>(items: readonly Item[], start: number, end: number): Map<Item, number> {
  const places = new Map<Item, number>();
  for (let index = start; index < end; index++) {
    const item = at(items, index);
    places.set(item, places.has(item) ? UNMATCHED : index);
  }
  return places;
}

/** The longest selection of pairs, already in order of new index, whose old indexes rise too. */
function longestRising(pairs: Pair[]): Pair[] {
  const tails: number[] = [];
  const previous = pairs.map(([oldIndex], index) => {
    let low = 0;
    let high = tails.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (at(pairs, at(tails, middle))[0] < oldIndex) low = middle + 1;
      else high = middle;
    }
    tails[low] = index;
    return low ? tails[low - 1] : undefined;
  });
  const rising: Pair[] = [];
  for (let index = tails.at(-1); index !== undefined; index = previous[index]) rising.push(at(pairs, index));
  return rising.reverse();
}

function matchExactly<Item>(before: readonly Item[], after: readonly Item[], span: Span, matches: Int32Array): void {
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
