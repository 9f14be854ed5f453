import fs from 'node:fs';
import { absolutePath } from '../snapshot/targets.ts';
import { UserError } from '../util/errors.ts';
import { realPath } from '../util/fs.ts';
import { pathWithin } from '../util/paths.ts';

/** Refuses a path that a model may not ask about. A link counts both as itself and as the file that it leads to. */
export function checkPlace(name: string, from: string, folders: string[], withholds: (path: string) => boolean): void {
  const path = absolutePath(name, from);
  const places = fs.existsSync(path) ? [path, realPath(path)] : [path];
  if (!places.every((place) => folders.some((folder) => pathWithin(folder, place) !== null)))
    throw new UserError(`${name} leads outside this session's folders`, `Give a path inside ${folders.join(' or ')}.`);
  if (places.some(withholds))
    throw new UserError(
      `${path} is a file for secrets, or one that the settings keep from being read`,
      'Nothing is told of such files.',
    );
}
