import { splitLines } from '../util/text.ts';
import { diffRangesOf, matchSequences } from './patience.ts';

/** The indexes of the lines that differ, for changes of which git has given no diff. */
export function changedLines(before: string, after: string): { added: number[]; removed: number[] } {
  const old = splitLines(before);
  const added: number[] = [];
  const removed: number[] = [];
  for (const [oldStart, oldEnd, newStart, newEnd] of diffRangesOf(matchSequences(old, splitLines(after)), old.length)) {
    for (let index = oldStart; index < oldEnd; index++) removed.push(index);
    for (let index = newStart; index < newEnd; index++) added.push(index);
  }
  return { added, removed };
}
