import { UserError } from '../../util/errors.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';

/** Narrows a report down. */
export interface Selection {
  /** The paths are files, folders or globs, and start from the request's folder. */
  paths?: string[];
  /** The session is named by any unique start of its id, or by `last`. */
  session?: string;
}

/** Tests paths from the top of the repository. As in git, a `*` also matches across folders. */
export function selectPaths(root: string, folder: string, paths: string[] = []): (path: string) => boolean {
  if (paths.length === 0) return () => true;
  const tests = paths.map((given): ((path: string) => boolean) => {
    if (given === '')
      throw new UserError('an empty string is not a path', 'Name a file or a folder, or . for this one.');
    const name = pathWithin(root, canonicalPath(given, canonicalPath(folder)));
    if (name === null) throw new UserError(`'${given}' is outside this repository`, `Name a path in ${root}.`);
    const picomatch = /[*?[]/.test(given) ? (require('picomatch') as typeof import('picomatch')) : null;
    const matchesGlob = picomatch?.(name.replace(/\*+/g, '*'), { dot: true, bash: true, nonegate: true });
    return (path) => name === '' || path === name || path.startsWith(`${name}/`) || Boolean(matchesGlob?.(path));
  });
  return (path) => tests.some((test) => test(path));
}
