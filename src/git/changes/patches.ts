import type { DiffRange } from '../../diff/patience.ts';
import { MAX_TEXT_BYTES } from '../../util/text.ts';
import { unquotePath } from '../quoting.ts';

/**
 * What git's diff says of one file. A hunk that could lie at several positions has the one that `git blame` gives it.
 */
export interface Patch {
  path: string;
  /**
   * The blob ids, which are both null when the content is the same. A file on disk has the id of the text that git
   * would commit.
   */
  oldBlob: string | null;
  newBlob: string | null;
  /** Null for a file that git takes to be binary. */
  ranges: DiffRange[] | null;
  /** The changed lines, after git's filters and its conversion of line endings. Each character is a byte. */
  added: string[];
  removed: string[];
}

export const PATCH_FORMAT = ['-M', '--patch', '-U0', '--full-index', '--no-ext-diff', '--no-textconv'];
/** With this setting git calls a larger file binary, instead of printing its lines. */
export const SMALL_FILES_ONLY = [`core.bigFileThreshold=${MAX_TEXT_BYTES}`];

const ROW = /(?:^|\n)(diff --git |rename to |index |Binary files |@@ |[-+])([^\n]*)/g;

/** Reads the output of a command that was given PATCH_FORMAT. */
export function parsePatches(output: Buffer): Patch[] {
  const patches: Patch[] = [];
  for (const [, kind, rest = ''] of output.toString('latin1').matchAll(ROW)) {
    const patch = patches.at(-1) as Patch;
    if (kind === 'diff --git ') {
      // Unless the file was renamed, the header's two names are the same length.
      const path = unquotePath(rest.slice((rest.length + 1) / 2)).slice(2);
      patches.push({ path, oldBlob: null, newBlob: null, ranges: [], added: [], removed: [] });
    } else if (kind === 'rename to ') patch.path = unquotePath(rest);
    else if (kind === 'index ') {
      const [oldBlob = null, newBlob = null] = rest.split(/\.\.| /).map((id) => (/^0+$/.test(id) ? null : id));
      Object.assign(patch, { oldBlob, newBlob });
    } else if (kind === 'Binary files ') patch.ranges = null;
    else if (kind === '@@ ') {
      const [old = '', now = ''] = rest.split(' ', 2);
      patch.ranges?.push([...parseSide(old), ...parseSide(now)]);
    }
    // Before the first hunk, a row that starts with a plus or a minus names the file.
    else if (patch.ranges?.length) patch[kind === '+' ? 'added' : 'removed'].push(rest);
  }
  return patches;
}

/** A side with no lines is numbered by the line before it. */
function parseSide(side: string): [start: number, end: number] {
  const [first = 0, count = 1] = side.slice(1).split(',').map(Number);
  return count ? [first - 1, first - 1 + count] : [first, first];
}
