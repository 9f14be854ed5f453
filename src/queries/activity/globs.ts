import { anchorGlob, makeGlobMatcher } from '../../util/globs.ts';
import { canonicalPath, isAbsolute } from '../../util/paths.ts';

export interface Anchors {
  /** What patterns that start with a dot segment start from. */
  folder: string;
  home: string;
  nameOf(path: string): string | null;
}

/**
 * Tests recorded paths against a pattern, much as .gitignore would: with no slash it matches a name at any depth, and a
 * folder matches all below it. In the project, a pattern with a slash starts from the top or from the current folder.
 */
export function pathMatcher(pattern: string, { folder, home, nameOf }: Anchors): (path: string) => boolean {
  const spelled = pattern.replace(/^~(?=\/|$)/, () => canonicalPath(home)).replace(/(?<=.)\/+$/, '');
  const absolute = canonicalPath(spelled, folder);
  const fromHere = nameOf(absolute);
  const isDotted = /^\.\.?(?:\/|$)/.test(spelled);
  const isAnchored = isDotted || isAbsolute(spelled);
  const byName = matcher([
    ...(fromHere === null ? [] : [fromHere || '**']),
    ...(isDotted ? [] : [anchorGlob(spelled)]),
  ]);
  const byPath = matcher([isAnchored ? absolute.replace(/^\//, '') : `**/${spelled}`]);
  return (path) => {
    const name = nameOf(path);
    // The folders above the project are no part of its files' names.
    return (name !== null && byName(name)) || ((name === null || isAnchored) && byPath(path.replace(/^\//, '')));
  };
}

/** The longest piece of a pattern that any match has to hold as it is. */
export function literalPart(pattern: string): string {
  const pieces = pattern
    .replace(/\{.*\}|\[.*\]|\(.*\)/g, '*')
    .split(/[*?!+@\\]/)
    .flatMap((piece) => piece.split('/'));
  return pieces.findLast((piece) => /\w/.test(piece)) ?? '';
}

function matcher(globs: string[]): (text: string) => boolean {
  // A name such as app/[id]/page.tsx is meant as it stands too.
  const forms = globs.filter(Boolean).flatMap((glob) => [glob, glob.replace(/[[\](){}!+@]/g, '\\$&')]);
  const isMatch = makeGlobMatcher(forms, { nonegate: true, windows: false });
  return (text) => text !== '' && isMatch(text);
}
