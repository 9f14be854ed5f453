import { isTemporary } from '../model/activity.ts';
import { findCheckoutAround, makeNamer, makePlainNamer } from '../snapshot/path-names.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import type { Whereabouts } from '../store/whereabouts.ts';
import { getOrInsert } from '../util/collections.ts';
import { expandHome } from '../util/environment.ts';
import { canonicalPath, isAbsolute, pathWithin } from '../util/paths.ts';

/** `here` is in the reader's folders, `beside` is in the rest of the repository, and `elsewhere` is another project. */
export type Side = 'here' | 'beside' | 'elsewhere';

/**
 * Where an event worked: the sides of the paths that it wrote, of the paths that it read or named, and of its folder.
 */
export interface Sides {
  written: Side[];
  visited: Side[];
  cwd: Side | null;
  /** The event wrote a file whose text the reader may not see. */
  writesWithheld: boolean;
}

const SHELL_SEPARATORS = /[\s"'`;|&<>()=,]+/;
/** Matches the words of a command that can name a path outside the folder in which the command ran. */
const OUTWARD_PATH = /^(?:\.\.|~|\$HOME|[A-Za-z]:)?[/\\]./;

/** The hidden folders of a home folder belong to programs, also in a log that comes from another machine. */
const PROGRAM_FOLDER = /^(?:(?:[a-z]:)?\/(?:Users|home)\/[^/]+|\/root|~)\/(?:\.|AppData\/)/;

/** Captures the part of a path that lies below anyone's home folder. */
const IN_ANY_HOME = /^(?:(?:[a-z]:)?\/(?:Users|home)\/[^/]+|\/root)\/(.+)/;

/**
 * The repository's checkouts as a log names them. With `areForeign`, the log is a teammate's, so its paths are not
 * looked up on disk.
 */
export interface Checkouts {
  roots: string[];
  areForeign: boolean;
}

/** Makes a function that tells in which projects an event worked. `folders` are the reader's. */
export function makeSideFinder(
  snapshot: RepoSnapshot,
  folders: string[],
  withholds: (path: string) => boolean,
  { roots, areForeign }: Checkouts,
): (event: Whereabouts) => Sides {
  const { repository, environment } = snapshot;
  const [home, claudeFolder] = [canonicalPath(environment.home), canonicalPath(environment.claudeFolder)];
  const nameOf = areForeign ? makeForeignNamer(roots) : makeNamer(roots);
  const ownNames = folders.flatMap((folder) =>
    pathWithin(folder, repository.root) === null ? (pathWithin(repository.root, folder) ?? []) : '',
  );

  /**
   * Returns null for a place that belongs to no project, such as a temporary file or the folder above the repository.
   */
  function findSide(path: string, isWritten: boolean): Side | null {
    const [name, checkout] = [nameOf(path), areForeign ? null : findCheckoutAround(snapshot, path)];
    const isInNestedRepository = checkout !== null && Boolean(nameOf(checkout));
    if (name !== null && !isInNestedRepository)
      return ownNames.some((own) => pathWithin(own, name) !== null) ? 'here' : 'beside';
    if (pathWithin(path, repository.root) !== null || pathWithin(claudeFolder, path) !== null) return null;
    if (checkout !== null) return 'elsewhere';
    if (areForeign && roots.some((root) => pathWithin(path, root) !== null)) return null;
    const inHome = areForeign ? IN_ANY_HOME.exec(path)?.[1] : pathWithin(home, path);
    if (PROGRAM_FOLDER.test(inHome ? `~/${inHome}` : path)) return null;
    // A project need not be in git, and may have been deleted.
    return inHome || (isWritten && !isTemporary(path) && !path.startsWith('/dev/')) ? 'elsewhere' : null;
  }

  const known = new Map<string, Side | null>();
  const sideOf = (path: string, isWritten = false): Side | null =>
    getOrInsert(known, `${isWritten} ${path}`, () => findSide(path, isWritten));
  return ({ kind, cwd, path, command, writes }) => {
    const named = (command?.split(SHELL_SEPARATORS) ?? [])
      .filter((word) => OUTWARD_PATH.test(word))
      .map((word) => canonicalPath(expandHome(word.replace(/^\$HOME/, '~'), home), cwd));
    // Instructions are loaded whatever the turn is about.
    const own = path === null || kind === 'instructions' ? [] : [path];
    return {
      written: (kind === 'edit' ? [...writes, ...own] : writes).flatMap((one) => sideOf(one, true) ?? []),
      visited: [...own, ...named].flatMap((one) => sideOf(one) ?? []),
      cwd: cwd === null ? null : sideOf(canonicalPath(cwd)),
      writesWithheld: kind === 'shell' && writes.some((one) => withholds(nameOf(one) ?? one)),
    };
  };
}

/** A log that does not say where it was made has relative paths, which are already names within the repository. */
function makeForeignNamer(roots: string[]): (path: string) => string | null {
  const nameOf = makePlainNamer(roots.filter(isAbsolute));
  return (path) => (isAbsolute(path) || path.startsWith('../') ? nameOf(path) : path);
}
