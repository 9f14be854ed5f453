import { getOrInsert } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { unquotePath } from '../quoting.ts';
import type { Repository } from '../repository.ts';
import { gitFailure, tryGit } from '../run.ts';

/** A file in a commit. */
export interface FileVersion {
  commit: string;
  path: string;
}

/** Where git says some lines came from. One object serves all lines of the same origin. */
export interface Origin {
  /** The commit's id, or null for lines that are not committed. */
  commit: string | null;
  path: string;
  /** The file before the commit, or null when the commit added it. */
  previous: FileVersion | null;
}

export interface OriginLine {
  /** The line's index in the blamed text, from 0. */
  index: number;
  origin: Origin;
  /** The line's index in the file as `origin` left it, from 0. */
  originIndex: number;
  /** The line's text after git's conversion of line endings. Each character is a byte. */
  bytes: string;
}

export interface BlameOptions {
  /** Flags such as `-w`, passed on as they are. */
  flags: string[];
  /** Values of `-L`. */
  ranges: string[];
  /** Full ids of commits to look through. */
  ignored: string[];
}

export const PLAIN_BLAME: BlameOptions = { flags: [], ranges: [], ignored: [] };

/** This keeps the `-L` options within the length of a command line. */
const MAX_RANGES = 1000;

/**
 * Returns options that blame the lines at these indexes, and maybe more. They are quicker than a whole blame, because
 * git walks back no further than the oldest of those lines.
 */
export function onlyLines(indexes: readonly number[]): BlameOptions {
  const runs: [first: number, last: number][] = [];
  for (const index of indexes.toSorted((a, b) => a - b)) {
    const run = runs.at(-1);
    if (run && (index <= run[1] + 1 || runs.length === MAX_RANGES)) run[1] = index;
    else runs.push([index, index]);
  }
  return { ...PLAIN_BLAME, ranges: runs.map(([first, last]) => `${first + 1},${last + 1}`) };
}

/**
 * Blames `path` in a commit, or as if it had the given `contents`. With no `source`, the file in the working tree is
 * blamed. Returns null when git has no such file.
 */
export async function blameLines(
  { root }: Repository,
  path: string,
  source: { commit: string } | { contents: Buffer } | null,
  options: BlameOptions,
): Promise<OriginLine[] | null> {
  const from = !source ? [] : 'commit' in source ? [source.commit] : ['--contents', '-'];
  const args = ['blame', '--porcelain', '--no-textconv', ...blameArguments(options), ...from, '--', path];
  const input = source && 'contents' in source ? source.contents : undefined;
  const result = await tryGit(root, args, { input });
  if (result.exitCode === 0) return parsePorcelain(result.stdout.toString('latin1'));
  if (options.ranges.length) {
    const reason = result.stderr.split('\n')[0]?.replace(/^fatal: /, '') ?? '';
    const hint = 'Give -L a range such as 10,20 or 10,+5 or /pattern/,+5 or :function.';
    throw new UserError(`-L ${options.ranges.join(' -L ')}: ${result.exitCode === 129 ? 'not a range' : reason}`, hint);
  }
  // Git's messages are translated, so a second call asks whether the file exists.
  const revision = source && 'commit' in source ? source.commit : 'HEAD';
  if ((await tryGit(root, ['rev-parse', '--verify', '--quiet', `${revision}:${path}`])).exitCode === 1) return null;
  throw gitFailure(args, result);
}

export function blameArguments({ flags, ranges, ignored }: BlameOptions): string[] {
  // The lists of ignored revisions that git's settings name have been read already, and git would stop at a missing
  // one.
  return [
    '--no-ignore-revs-file',
    ...flags,
    ...ranges.map((range) => `-L${range}`),
    ...ignored.map((id) => `--ignore-rev=${id}`),
  ];
}

function parsePorcelain(output: string): OriginLine[] {
  const lines: OriginLine[] = [];
  // Git prints a commit's file name only with its first lines, unless the commit has lines from several files.
  const latest = new Map<string, Origin>();
  const origins = new Map<string, Origin>();
  let previous: FileVersion | null = null;
  let id = '';
  let [index, originIndex, left] = [0, 0, 0];
  // The first header of a group of lines from one place says how many lines the group has.
  for (let start = 0, end = output.indexOf('\n'); end >= 0; start = end + 1, end = output.indexOf('\n', start)) {
    if (output[start] === '\t') {
      lines.push({
        index: index++,
        origin: latest.get(id) as Origin,
        originIndex: originIndex++,
        bytes: output.slice(start + 1, end),
      });
      // The other lines of a group have headers too, which say nothing new.
      if (--left > 0) end = output.indexOf('\n', end + 1);
      continue;
    }
    const row = output.slice(start, end);
    if (left === 0) {
      const header = row.split(' ');
      [id, previous] = [header[0] ?? '', null];
      [originIndex, index, left] = [Number(header[1]) - 1, Number(header[2]) - 1, Number(header[3])];
    } else if (row.startsWith('previous ')) {
      previous = { commit: row.slice(9, 9 + id.length), path: unquotePath(row.slice(10 + id.length)) };
    } else if (row.startsWith('filename ')) {
      const origin = getOrInsert(origins, id + row, () => ({
        commit: /^0+$/.test(id) ? null : id,
        path: unquotePath(row.slice(9)),
        previous,
      }));
      latest.set(id, origin);
    }
  }
  return lines;
}
