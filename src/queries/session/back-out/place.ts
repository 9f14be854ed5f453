import { weightOf } from '../../../attribution/distinctiveness.ts';
import { DISTINCTIVE } from '../../../attribution/thresholds.ts';
import { at, type Line } from '../../../diff/line-table.ts';
import { UNMATCHED } from '../../../diff/patience.ts';
import { unique } from '../../../util/collections.ts';
import type { Block, DraftLine } from './draft.ts';
import { type VersionLine, withTabsAsSpaces } from './versions.ts';

/** An earlier text, aligned with a draft. */
export interface Alignment {
  earlier: readonly Line[];
  lines: readonly DraftLine[];
  /** For each earlier line, its index in `lines`, or UNMATCHED. */
  matches: Int32Array;
  isSame: (earlierIndex: number, index: number) => boolean;
  /** The part of `lines` that the earlier text stands for. */
  bounds: [start: number, end: number];
}

export function isDistinctive(line: Line): boolean {
  return weightOf(line) >= DISTINCTIVE;
}

/**
 * Finds a block of an earlier text in a draft. If someone has changed or removed one of the block's lines, or put a
 * line between them, the result covers the lines that are there now and has an obstacle. Returns null if the block is
 * already undone.
 */
export function placeBlock(block: Block, { earlier, lines, matches, isSame, bounds }: Alignment): Block | null {
  const { start, end, restored } = block;
  const indexes = Array.from({ length: end - start }, (_, offset) => start + offset);
  const standing = indexes.filter((index) => matches[index] !== UNMATCHED);
  // A diff may pair a brace of the block with one of its neighbour's, so each line only suggests where the block is.
  const suggested = standing
    .toSorted((a, b) => weightOf(at(earlier, b)) - weightOf(at(earlier, a)))
    .map((index) => at(matches, index) - index);
  const shift = unique(suggested).find(
    (by) => start + by >= bounds[0] && end + by <= bounds[1] && indexes.every((index) => isSame(index, index + by)),
  );
  if (shift !== undefined) return { ...block, start: start + shift, end: end + shift };

  let [previous, next] = [start - 1, end];
  while (matches[previous] === UNMATCHED) previous--;
  while (matches[next] === UNMATCHED) next++;
  const to = Math.min(matches[next] ?? bounds[1], bounds[1]);
  const from = Math.min((matches[previous] ?? bounds[0] - 1) + 1, to);
  const between = lines.slice(from, to).map(({ line }) => line.id);
  const old = restored.map(({ line }) => line.id);
  const isLeft = standing.some((index) => at(earlier, index).hasWords && !old.includes(at(earlier, index).id));
  const isBack = old.length ? ` ${between.join(' ')} `.includes(` ${old.join(' ')} `) : from === to;
  if (isBack && !isLeft) return null;

  if (start === end && !restored.some(({ line }) => isDistinctive(line) && between.includes(line.id))) {
    // Deleted lines are restored beside one of their former neighbours. A lone neighbour has to contain words, because
    // a brace could be anywhere.
    const [hasPrevious, hasNext] = [previous === start - 1, next === end];
    if (hasPrevious && (hasNext || earlier[previous]?.hasWords)) return { ...block, start: from, end: from };
    if (hasNext && earlier[next]?.hasWords) return { ...block, start: to, end: to };
  }
  const gone = indexes.filter((index) => matches[index] === UNMATCHED).map((index) => at(earlier, index));
  const edge = (order: number[]): number => findEdge(order, { earlier, lines, matches });
  return {
    start: standing[0] === start ? Math.min(edge(standing.toReversed()), to) : from,
    end: standing.at(-1) === end - 1 ? Math.min(edge(standing) + 1, to) : to,
    restored,
    obstacle: { reason: 'built-on', gone: (gone.find(({ hasWords }) => hasWords) ?? gone[0])?.text },
  };
}

/**
 * Slides a block of added lines down to its least indented start. A diff can show a new function as the end of the
 * previous function followed by the new one's start. After the slide, a line that someone adds at the end of the new
 * function lies inside the block.
 */
export function slideDown(block: Block, lines: readonly VersionLine[], next: Block | undefined): Block {
  const { start, end, restored } = block;
  const indentAt = (index: number): number => {
    const { hasWords, text } = at(lines, index).line;
    return hasWords ? text.search(/\S/) : Number.POSITIVE_INFINITY;
  };
  const room = restored.length ? 0 : (next ? next.start - 1 : lines.length) - end;
  let best = 0;
  for (let by = 1; by <= room && lines[start + by - 1]?.bytes === lines[end + by - 1]?.bytes; by++)
    if (indentAt(start + by) < indentAt(start + best)) best = by;
  return { ...block, start: start + best, end: end + best };
}

/**
 * Finds where the last of some matched lines stands. A diff may pair the boilerplate at a block's edge with that of the
 * function beside it, so each such line is taken to be the nearest equal one.
 */
function findEdge(order: readonly number[], alignment: Pick<Alignment, 'earlier' | 'lines' | 'matches'>): number {
  const { earlier, lines, matches } = alignment;
  const anchor = order.findLastIndex((index) => isDistinctive(at(earlier, index)));
  let position = at(matches, at(order, anchor < 0 ? order.length - 1 : anchor));
  for (const index of anchor < 0 ? [] : order.slice(anchor + 1)) {
    const text = withTabsAsSpaces(at(earlier, index).text);
    const step = Math.sign(at(matches, index) - position);
    do position += step;
    while (position !== matches[index] && withTabsAsSpaces(at(lines, position).line.text) !== text);
  }
  return position;
}
