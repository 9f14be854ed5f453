import { anchorGlob, makeGlobMatcher } from '../../util/globs.ts';
import { canonicalPath, isAbsolute } from '../../util/paths.ts';

export interface Anchors {
  /** The folder that patterns beginning with `./` or `../` are relative to. */
  folder: string;
  home: string;
  nameOf: (path: string) => string | null;
}

/**
 * Tests recorded paths against a pattern, much as .gitignore would: with no slash it matches a name at any depth, and a
 * folder matches all below it. In the project, a pattern with a slash starts from the top or from the current folder.
 */
export function makePathMatcher(pattern: string, { folder, home, nameOf }: Anchors): (path: string) => boolean {
  const spelled = pattern.replace(/^~(?=\/|$)/, () => canonicalPath(home)).replace(/(?<=.)\/+$/, '');
  const absolute = canonicalPath(spelled, folder);
  const fromHere = nameOf(absolute);
  const isDotted = /^\.\.?(?:\/|$)/.test(spelled);
  const isAnchored = isDotted || isAbsolute(spelled);
  const byName = compileGlobs([
    ...(fromHere === null ? [] : [fromHere || '**']),
    ...(isDotted ? [] : [anchorGlob(spelled)]),
  ]);
  const byPath = compileGlobs([isAnchored ? absolute.replace(/^\//, '') : `**/${spelled}`]);
  return (path) => {
    const name = nameOf(path);
    // An unanchored pattern is tested only against a project file's name, so that it cannot match a folder above the
    // project.
    return (name !== null && byName(name)) || ((name === null || isAnchored) && byPath(path.replace(/^\//, '')));
  };
}

/**
 * Returns a piece of the pattern that every match must contain literally: the last piece with a word character in it.
 */
export function findLiteralPart(pattern: string): string {
  const pieces = pattern
    .replace(/\{.*\}|\[.*\]|\(.*\)/g, '*')
    .split(/[*?!+@\\]/)
    .flatMap((piece) => piece.split('/'));
  return pieces.findLast((piece) => /\w/.test(piece)) ?? '';
}

function compileGlobs(globs: string[]): (text: string) => boolean {
  // A name such as app/[id]/page.tsx also matches literally.
  const forms = globs.filter(Boolean).flatMap((glob) => [glob, glob.replace(/[[\](){}!+@]/g, '\\$&')]);
  const isMatch = makeGlobMatcher(forms, { nonegate: true, windows: false });
  return (text) => text !== '' && isMatch(text);
}
