// A path from another machine is matched with the repository's file that has the longest ending in common with it.
import { posix } from 'node:path';
import { unescape as decodePercents } from 'node:querystring';
import { groupBy, maxBy } from '../../util/collections.ts';
import { baseName, canonicalPath, isAbsolute } from '../../util/paths.ts';

/** The files that fit a path best, and how many of its last names they share with it. */
interface Fit {
  files: string[];
  length: number;
  /** Whether the ending is all of the file's path. */
  isWhole: boolean;
}

/** A package's own path begins after one of these folders. The package may be the repository's, installed there. */
const PACKAGES = /^(?:.*\/)?(?:node_modules|(?:site|dist)-packages|vendor|gems|pkg\/mod|\.cargo\/(?:registry|git))\//;
/**
 * A path that has this before its matching end is never the repository's. It is the source of a language's own
 * library, or code that was built from files with other line numbers.
 */
const NEVER_OURS =
  /^node:|^\/usr\/(?:local\/)?(?:go|include|lib)\/|\/(?:hostedtoolcache|Cellar|rustc|\.rustup|lib\/python\d[\d.]*|Python\d+\/Lib)\/|(?:^|\/)dist\/$/;
/** Go's `-trimpath` puts the module's name in place of its folder. */
const GO_MODULE = /^[\w-]+\.[\w.-]+\/.*\.go$/;

/** Turns an address or a path of any system into a path with forward slashes. */
export function toPath(written: string): string {
  const [, address] = /^[\w-]{2,}:\/\/[^/]*(\/[^?#]*)/.exec(written) ?? [];
  const path = address === undefined ? written : decodePercents(address).replace(/^\/(?=[A-Za-z]:\/)/, '');
  return canonicalPath(path.replaceAll('\\', '/'));
}

/**
 * Returns, for each path, the files that fit it best: none, one, or several that fit equally. The paths come from one
 * machine, so the best fit among them shows where the repository lay there, and that settles the doubtful ones.
 * `isOnThisMachine` says whether a file exists at a path. Such a path is not matched with a file that merely has the
 * same name.
 */
export function matchPaths(
  paths: readonly string[],
  files: ReadonlySet<string>,
  isOnThisMachine: (path: string) => boolean,
): Map<string, string[]> {
  const byName = groupBy(files, baseName);
  const fits = new Map(paths.map((path) => [path, findFit(path, byName.get(baseName(path)) ?? [])]));
  for (const [path, fit] of fits) if (fit.files.length && !fit.isWhole && isOnThisMachine(path)) fit.files = [];
  const sure = [...fits].filter(([path, fit]) => fit.files.length === 1 && isAbsolute(path) && !PACKAGES.test(path));
  // The surest match shows where the repository lay on the other machine. Among equals, the shorter path wins.
  const best = maxBy(sure, ([path, fit]) => 2 * fit.length + Number(fit.isWhole) - path.length / 1e4);
  const [remoteRoot, localRoot] = best
    ? [best[0], best[1].files[0] ?? ''].map((path) => dropEnding(path, best[1].length))
    : [];

  const settle = (path: string, fit: Fit): string[] => {
    if (remoteRoot === undefined || !isAbsolute(path) || PACKAGES.test(path)) return fit.files;
    const isInside = path.startsWith(remoteRoot);
    const counterpart = localRoot + path.slice(remoteRoot.length);
    if (isInside && files.has(counterpart)) return [counterpart];
    return fit.length > 1 || fit.files.length > 1 || (fit.isWhole && !isInside) ? fit.files : [];
  };
  return new Map([...fits].map(([path, fit]) => [path, settle(path, fit)]));
}

/** `namesakes` are the files with the path's last name. */
function findFit(path: string, namesakes: string[]): Fit {
  const names = posix
    .normalize(path)
    .replace(/^(?:\.\.\/)+/, '')
    .split('/');
  const inPackage = PACKAGES.test(path) ? path.replace(PACKAGES, '').split('/').length : 0;
  const fits = namesakes.flatMap((file) => {
    const own = file.split('/');
    let length = 1;
    while (length < own.length && own.at(-1 - length) === names.at(-1 - length)) length++;
    const isWhole = length === own.length;
    // A relative path, such as a Java package's, has no folders above the repository that could explain a difference.
    const isRooted = isAbsolute(path) || GO_MODULE.test(path);
    const isPlausible = inPackage
      ? length >= inPackage
      : !NEVER_OURS.test(dropEnding(path, length)) && (isRooted || isWhole || length === names.length);
    return isPlausible ? [{ file, length, isWhole, rank: 2 * length + Number(isWhole) }] : [];
  });
  const { length = 0, isWhole = false, rank } = maxBy(fits, (fit) => fit.rank) ?? {};
  return { files: fits.filter((fit) => fit.rank === rank).map(({ file }) => file), length, isWhole };
}

/** Removes a path's last names. What is left is empty or ends in a slash. */
function dropEnding(path: string, length: number): string {
  return [...path.split('/').slice(0, -length), ''].join('/');
}
