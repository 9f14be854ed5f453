import type { DiffRange } from '../../diff/patience.ts';
import { chunks, unique } from '../../util/collections.ts';
import { limitTo } from '../quoting.ts';
import type { Repository } from '../repository.ts';
import { git } from '../run.ts';
import type { FileDelta } from './deltas.ts';

/** Where a file changed, or undefined when git showed no lines: for a merge, or a file that it takes for binary. */
export type DiffRangeFinder = (delta: Pick<FileDelta, 'oldBlob' | 'newBlob'>) => DiffRange[] | undefined;

const COMMITS_AT_ONCE = 200;
const FORMAT = ['-r', '--root', '-M', '--patch', '-U0', '--full-index', '--no-ext-diff', '--no-textconv'];
const HEADER = /(?:^|\n)(?:index ([0-9a-f]+\.\.[0-9a-f]+)|@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)/g;

/** Git's own diffs of these paths in many commits. Where a hunk could slide, it lies where `git blame` has it. */
export async function findDiffRanges(
  { root }: Repository,
  commits: readonly string[],
  paths: readonly string[],
): Promise<DiffRangeFinder> {
  const byBlobs = new Map<string, DiffRange[]>();
  for (const batch of chunks(unique(commits), COMMITS_AT_ONCE)) {
    const args = ['diff-tree', '--stdin', ...FORMAT, ...limitTo(unique(paths))];
    const patches = (await git(root, args, { input: `${batch.join('\n')}\n` })).toString('latin1');
    let ranges: DiffRange[] = [];
    for (const [, blobs, oldStart, oldCount = '1', newStart, newCount = '1'] of patches.matchAll(HEADER)) {
      if (blobs) {
        ranges = [];
        byBlobs.set(blobs.replace(/\b0+\b/, ''), ranges);
      } else ranges.push([...side(Number(oldStart), Number(oldCount)), ...side(Number(newStart), Number(newCount))]);
    }
  }
  return ({ oldBlob, newBlob }) => {
    const ranges = byBlobs.get(`${oldBlob ?? ''}..${newBlob ?? ''}`);
    return ranges?.length ? ranges : undefined;
  };
}

/** A side with no lines is numbered by the line before it. */
function side(start: number, count: number): [number, number] {
  return count ? [start - 1, start - 1 + count] : [start, start];
}
