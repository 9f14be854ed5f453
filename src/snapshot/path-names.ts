import { getOrInsert } from '../util/collections.ts';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import { canonicalPath, pathWithin } from '../util/paths.ts';
import { resolveFolders } from './evidence/recorded-paths.ts';
import { perSnapshot, type Snapshot } from './snapshot.ts';

/** Where Claude Code, and people too, make worktrees inside the main checkout. */
const OWN_WORKTREE = /^\.(?:claude\/)?worktrees\/[^/]+(?:\/|$)/;

/** Works like `makeNamer`, but it follows no links, and so never looks at the disk. */
export function makePlainNamer(roots: string[]): (file: string) => string | null {
  const innermostFirst = roots.toSorted((a, b) => b.length - a.length);
  return (file) => {
    for (const root of innermostFirst) {
      const name = file.startsWith(root) ? pathWithin(root, file) : null;
      if (name !== null) return name.replace(OWN_WORKTREE, '');
    }
    return null;
  };
}

/** Makes a function that gives a recorded path's name in the project: '' for its top, null outside it. */
export function makeNamer(roots: string[]): (file: string) => string | null {
  const within = makePlainNamer(roots);
  const realFolders = new Map<string, string>();
  const names = new Map<string, string | null>();
  return (file) => getOrInsert(names, file, () => within(file) ?? within(resolveFolders(file, realFolders)));
}

const checkoutsByFolder = perSnapshot<Map<string, string | null>, Snapshot>(() => new Map());

/** Finds the checkout on this machine that a path lies in. A home folder that is kept in git is no project. */
export function findCheckoutAround(snapshot: Snapshot, file: string): string | null {
  return findEnclosingRepository(file, ['/', canonicalPath(snapshot.environment.home)], checkoutsByFolder(snapshot));
}
