import type { PicomatchOptions } from 'picomatch';

/** As in .gitignore: a bare name matches at any depth, and a pattern with a slash starts from the top. */
export function anchorGlob(glob: string): string {
  return glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`;
}

/** Tests paths from the top. A glob that matches a folder covers what is in it. */
export function globMatcher(globs: string[], options?: PicomatchOptions): (path: string) => boolean {
  const picomatch = require('picomatch') as typeof import('picomatch');
  return picomatch(
    globs.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true, ...options },
  );
}
