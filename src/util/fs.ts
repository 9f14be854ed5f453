import fs from 'node:fs';
import { attempt, messageOf, UserError } from './errors.ts';
import { canonicalPath } from './paths.ts';
import { MAX_TEXT_BYTES, TOO_LARGE } from './text.ts';

export interface WorkingFile {
  /**
   * For a symbolic link, the bytes are its target's name, as in git. For a file over `MAX_TEXT_BYTES`, they are
   * `TOO_LARGE`.
   */
  bytes: Buffer;
  modified: number;
}

/** Returns null when there is no file or link at that absolute path. */
export function readWorkingFile(file: string): WorkingFile | null {
  const stats = statIfThere(file);
  if (!stats || !(stats.isFile() || stats.isSymbolicLink())) return null;
  try {
    if (stats.isSymbolicLink()) return { bytes: fs.readlinkSync(file, 'buffer'), modified: stats.mtimeMs };
    return { bytes: stats.size > MAX_TEXT_BYTES ? TOO_LARGE : fs.readFileSync(file), modified: stats.mtimeMs };
  } catch (error) {
    throw new UserError(`cannot read ${file}: ${messageOf(error)}`, 'Check the permissions of the file.');
  }
}

/**
 * Works like `lstat`, but returns undefined on any error, since a path may be from another machine or run through a
 * file.
 */
export function statIfThere(file: string): fs.Stats | undefined {
  return attempt(() => fs.lstatSync(file, { throwIfNoEntry: false })) ?? undefined;
}

/**
 * Resolves symbolic links. It uses the system's own call, because only that also corrects the case, and resolves
 * Windows' short names and mapped drives.
 */
export function realPath(file: string): string {
  return canonicalPath(fs.realpathSync.native(file));
}

/**
 * Returns a text that changes whenever the file is written, replaced, made or deleted. It is empty for one that was
 * written after `before`.
 */
export function stampOf(file: string, before = Number.POSITIVE_INFINITY): string {
  const stats = statIfThere(file);
  return stats && stats.ctimeMs < before ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}
