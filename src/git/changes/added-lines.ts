import { chunks, unique } from '../../util/collections.ts';
import { MAX_TEXT_BYTES } from '../../util/text.ts';
import { limitTo } from '../quoting.ts';
import type { Repository } from '../repository.ts';
import { git } from '../run.ts';
import type { FileDelta } from './deltas.ts';

/** The text of each added line, by its index in the new file. Each character is a byte. */
export type AddedLines = Map<number, string>;

const COMMITS_AT_ONCE = 500;
const FORMAT = ['-r', '--root', '-M', '--patch', '-U0', '--full-index', '--no-ext-diff', '--no-textconv'];
const ROW = /(?:^|\n)(?:index ([0-9a-f]+\.\.[0-9a-f]+)|@@ -\S+ \+(\d+)|\+([^\n]*))/g;

/** What many commits added to these paths, without reading the files whole. Merges and binary files have no lines. */
export async function findAddedLines(
  { root }: Repository,
  commits: readonly string[],
  paths: readonly string[],
): Promise<(delta: Pick<FileDelta, 'oldBlob' | 'newBlob'>) => AddedLines> {
  const byBlobs = new Map<string, AddedLines>();
  for (const batch of chunks(unique(commits), COMMITS_AT_ONCE)) {
    const patches = await git(root, ['diff-tree', '--stdin', ...FORMAT, ...limitTo(unique(paths))], {
      input: `${batch.join('\n')}\n`,
      config: [`core.bigFileThreshold=${MAX_TEXT_BYTES}`],
    });
    let lines: AddedLines = new Map();
    let index: number | null = null;
    for (const [, blobs, start, text] of patches.toString('latin1').matchAll(ROW)) {
      if (blobs) {
        [lines, index] = [new Map(), null];
        byBlobs.set(blobs.replace(/\b0+\b/, ''), lines);
      } else if (start) index = Number(start) - 1;
      // Before the first hunk, such a row names the file.
      else if (index !== null) lines.set(index++, text ?? '');
    }
  }
  return ({ oldBlob, newBlob }) => new Map(byBlobs.get(`${oldBlob ?? ''}..${newBlob ?? ''}`));
}
