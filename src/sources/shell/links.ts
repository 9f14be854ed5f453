import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../util/errors.ts';
import { realPath } from '../../util/fs.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';

let mayLookAtDisk = true;

/**
 * Runs `read` without following links, for a log from someone else, whose paths must never be tried on this disk.
 * `read` must not be asynchronous.
 */
export function withoutLinks<Result>(read: () => Result): Result {
  mayLookAtDisk = false;
  try {
    return read();
  } finally {
    mayLookAtDisk = true;
  }
}

/**
 * Returns the file that a write to `file` reaches through a symbolic link, or null when there is no link on the way
 * from `cwd`.
 */
export function findLinkTarget(file: string, cwd: string): string | null {
  if (!mayLookAtDisk || !fs.existsSync(file)) return null;
  // The folder may be gone, or may not be read.
  const [real, realCwd] = attempt(() => [realPath(file), realPath(cwd)]) ?? [];
  if (!real || !realCwd || real === canonicalPath(path.posix.relative(cwd, file), realCwd)) return null;
  // The folder keeps the spelling that the rest of the evidence has.
  const inside = pathWithin(realCwd, real);
  const target = inside === null ? real : canonicalPath(inside, cwd);
  return target === file ? null : target;
}

export function isLink(file: string): boolean {
  return mayLookAtDisk && (fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false);
}
