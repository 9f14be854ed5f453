import { getOrInsert } from '../../util/collections.ts';
import { isAbsolute, pathWithin } from '../../util/paths.ts';

const MAX_ROOTS = 32;
/** Tools put a worktree inside a checkout in a hidden folder, or in one called `worktrees`. */
const NESTED_WORKTREE = /(?:^|\/)(?:\.[^/]+|worktrees)\//;

/**
 * Finds the folders that were checkouts of the repository on the writer's machine. `edited` are the paths in the logs,
 * and `touched` are files that the checkpoint names from the repository's root. Where no path ends in one of those, the
 * folders in which the sessions began stand in. The root '' is for paths that a log left relative.
 */
export function findRoots(edited: ReadonlySet<string>, touched: ReadonlySet<string>, starts: string[]): string[] {
  const votes = new Map<string, { files: number }>();
  for (const path of edited) {
    let end = isAbsolute(path) ? path.indexOf('/', 1) : -1;
    while (end >= 0 && !touched.has(path.slice(end + 1))) end = path.indexOf('/', end + 1);
    if (end >= 0) getOrInsert(votes, path.slice(0, end), () => ({ files: 0 })).files++;
  }
  const ranked = [...votes].sort(([a, ofA], [b, ofB]) => ofB.files - ofA.files || a.length - b.length);
  const roots: string[] = [];
  // A file in a subfolder may have the name of one at the root, as README.md often has.
  const isSubfolder = (outer: string, inner: string): boolean => {
    const below = pathWithin(outer, inner);
    return below !== null && !NESTED_WORKTREE.test(below);
  };
  for (const root of ranked.length ? ranked.slice(0, MAX_ROOTS).map(([folder]) => folder) : starts.slice(0, MAX_ROOTS))
    if (!roots.some((other) => isSubfolder(other, root) || isSubfolder(root, other))) roots.push(root);
  return [...edited].every(isAbsolute) ? roots : [...roots, ''];
}
