import type { Line } from '../../../diff/line-table.ts';
import type { Block } from './draft.ts';
import { isDistinctive } from './place.ts';
import type { Plan } from './plan.ts';
import type { Work } from './work.ts';

/**
 * The last check, over all files together: text may disappear only if the session is proven to have invented it. Any
 * other line has to be somewhere in the result, or else its block gets an obstacle, or its file stays as it is.
 * `hasLostFile` says that the session deleted a file whose text it knew and we do not, so any new text may be that.
 */
export function keepOthersText(work: Work, plans: readonly Plan[], hasLostFile: boolean): void {
  const keyOf = ({ text }: Line): string => text.replace(/[\s,;'"()]+/g, '');
  // Holding one file back withdraws the lines that would have returned to it, on which another may have relied.
  for (let isSettled = false; !isSettled; ) {
    isSettled = true;
    const result = new Set(plans.flatMap(listResultLines).map(keyOf));
    for (const plan of plans.filter(({ held }) => !held)) {
      for (const block of plan.blocks) {
        for (const [offset, { line }] of plan.disk.lines.slice(block.start, block.end).entries()) {
          if (!isDistinctive(line)) continue;
          const verdict = plan.file.lines[block.start + offset]?.verdict;
          const mayBeCopy = work.took(line) || (hasLostFile && plan.oldPath === null);
          if ((verdict && work.isCertainOf(verdict) && !mayBeCopy && !hasLostFile) || result.has(keyOf(line))) continue;
          if (mayBeCopy && !isOnlyMarked(block, plan)) {
            plan.held = { reason: 'only-copy' };
            isSettled = false;
          } else block.obstacle ??= { reason: 'guess' };
        }
      }
    }
  }
}

/** The lines that are certain to be in a file afterwards, whichever way its conflicts are settled, or on their far side. */
function listResultLines({ held, disk, blocks }: Plan): Line[] {
  const lines = disk.lines.map(({ line }): Line | null => line);
  if (held) return lines as Line[];
  for (const { start, end } of blocks) lines.fill(null, start, end);
  const restored = blocks.flatMap((block) => block.restored.filter(({ isInexact }) => !isInexact));
  return [...lines.filter((line) => line !== null), ...restored.map(({ line }) => line)];
}

/** A block in conflict keeps its lines between the markers. */
function isOnlyMarked({ obstacle }: Block, { oldPath }: Plan): boolean {
  return obstacle !== undefined && oldPath !== null;
}
