import { at, type Line } from '../../diff/line-table.ts';
import type { LineMatch } from '../change.ts';

type Run = [start: number, end: number];

/**
 * Gives a block's match to the unchanged lines that the block could slide onto, because git may mark those lines as
 * changed instead: adding `b }` after `a }` also reads as adding `} b`. Lines that could be part of a person's block
 * are left alone. `kept` is 1 for each unchanged line.
 */
export function allowForSliding(matches: Map<number, LineMatch>, lines: readonly Line[], kept: Uint8Array): void {
  if (matches.size === 0) return;
  const own = new Map(matches);
  const contested = new Set(findChangedRuns(kept).flatMap((run) => findTwinsOfUnmatched(lines, run, kept, own)));
  own.forEach((first, start) => {
    if (own.has(start - 1)) return;
    let end = start;
    while (own.has(end)) end++;
    for (const index of findSlides(lines, [start, end], (one) => kept[one] === 1 && !contested.has(one)))
      matches.set(index, index < start ? first : (own.get(end - 1) ?? first));
  });
}

/** Finds the free lines around a block that the block would cover if it slid up or down. */
function findSlides(lines: readonly Line[], [start, end]: Run, isFree: (index: number) => boolean): number[] {
  const length = end - start;
  const repeats = (index: number, other: number): boolean => isFree(index) && lines[index] === lines[other];
  const slides: number[] = [];
  for (let index = start - 1; repeats(index, index + length); index--) slides.push(index);
  for (let index = end; repeats(index, index - length); index++) slides.push(index);
  return slides;
}

function findChangedRuns(kept: Uint8Array): Run[] {
  const runs: Run[] = [];
  for (let start = kept.indexOf(0), end = 0; start >= 0; start = kept.indexOf(0, end)) {
    end = kept.indexOf(1, start);
    if (end < 0) end = kept.length;
    runs.push([start, end]);
  }
  return runs;
}

/**
 * Finds the unchanged lines around a run of changed lines that equal an unmatched line of the run. Git sees no border
 * between a person's lines and an agent's, so it may call either of two such lines added.
 */
function findTwinsOfUnmatched(
  lines: readonly Line[],
  [start, end]: Run,
  kept: Uint8Array,
  matches: ReadonlyMap<number, LineMatch>,
): number[] {
  const unmatched = new Set(lines.slice(start, end).filter((_, offset) => !matches.has(start + offset)));
  if (unmatched.size === 0) return [];
  const goesOn = (index: number): boolean =>
    matches.has(index) || (kept[index] === 1 && unmatched.has(at(lines, index)));
  const twins: number[] = [];
  for (let index = start - 1; goesOn(index); index--) twins.push(index);
  for (let index = end; goesOn(index); index++) twins.push(index);
  return twins;
}
