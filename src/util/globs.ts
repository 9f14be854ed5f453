import type { PicomatchOptions } from 'picomatch';

/**
 * Anchors a glob as .gitignore does: a bare name matches at any depth, and a pattern with a slash starts from the top.
 */
export function anchorGlob(glob: string): string {
  return glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
}

/**
 * Returns a function that tests paths from the repository's root. A glob that matches a folder covers what is in it.
 */
export function makeGlobMatcher(globs: string[], options?: PicomatchOptions): (path: string) => boolean {
  const picomatch = require('picomatch') as typeof import('picomatch');
  return picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, ...options },
  );
}
