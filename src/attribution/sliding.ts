import type { Claim } from './change.ts';
import { at, type Line } from './lines.ts';

type Run = [start: number, end: number];

/** The stretches of one side of a change that differ and that no edit claims. `kept` is 1 for each unchanged line. */
export function unclaimedRuns(claims: ReadonlyMap<number, Claim>, kept: Uint8Array): Run[] {
  const runs: Run[] = [];
  for (let index = kept.indexOf(0); index >= 0; index = kept.indexOf(0, index + 1)) {
    if (claims.has(index)) continue;
    const last = runs.at(-1);
    if (last?.[1] === index) last[1]++;
    else runs.push([index, index + 1]);
  }
  return runs;
}

/**
 * Git may mark other lines as changed than the edit did: adding `b }` after `a }` also reads as adding `} b`.
 * So unchanged lines onto which a claimed block can slide share its claim, unless they could be part of a person's.
 */
export function allowForSliding(
  claims: Map<number, Claim>,
  lines: readonly Line[],
  kept: Uint8Array,
  unclaimed: readonly Run[],
): void {
  if (claims.size === 0) return;
  const own = new Map(claims);
  const contested = new Set(unclaimed.flatMap((run) => twinsBeside(lines, run, kept)));
  own.forEach((first, start) => {
    if (own.has(start - 1)) return;
    let end = start;
    while (own.has(end)) end++;
    for (const index of slidesOf(lines, [start, end], (one) => kept[one] === 1 && !contested.has(one)))
      claims.set(index, index < start ? first : (own.get(end - 1) ?? first));
  });
}

/** The free lines around a block that it could as well have covered. */
function slidesOf(lines: readonly Line[], [start, end]: Run, isFree: (index: number) => boolean): number[] {
  const length = end - start;
  const repeats = (index: number, other: number): boolean => isFree(index) && lines[index] === lines[other];
  const slides: number[] = [];
  for (let index = start - 1; repeats(index, index + length); index--) slides.push(index);
  for (let index = end; repeats(index, index - length); index++) slides.push(index);
  return slides;
}

/** The unchanged lines around a block, as far as each is the same as one in it. Git may cut the block anywhere. */
function twinsBeside(lines: readonly Line[], [start, end]: Run, kept: Uint8Array): number[] {
  const block = new Set(lines.slice(start, end));
  const isTwin = (index: number): boolean => kept[index] === 1 && block.has(at(lines, index));
  const twins: number[] = [];
  for (let index = start - 1; isTwin(index); index--) twins.push(index);
  for (let index = end; isTwin(index); index++) twins.push(index);
  return twins;
}
