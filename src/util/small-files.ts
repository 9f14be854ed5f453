import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, unlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from './errors.ts';
import { parseJson } from './json.ts';
import { type ReplaceOptions, replaceFile } from './replace-file.ts';

/**
 * Writes a file that only the user can read, and that nobody sees half written. By default it does not wait for the
 * disk, because a hook has no time for that.
 */
export function writePrivate(file: string, text: string, options: ReplaceOptions = { flush: false }): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, text, { mode: 0o600, ...options });
}

/** Does nothing when the file is gone already, or cannot be removed. */
export function removeFile(file: string): void {
  attempt(() => unlinkSync(file));
}

export function readTextOrNull(file: string): string | null {
  // Most such files are missing, and asking first is several times quicker than catching the error.
  return existsSync(file) ? attempt(() => readFileSync(file, 'utf8')) : null;
}

/** Returns the names in a folder, sorted. A folder that cannot be read has none. */
export function listNames(folder: string): string[] {
  return existsSync(folder) ? (attempt(() => readdirSync(folder).sort()) ?? []) : [];
}

/** Returns the milliseconds since the file was last written, or infinity when there is no such file. */
export function ageOf(file: string): number {
  return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Number.NEGATIVE_INFINITY);
}

/** Returns null when the file cannot be read, or is not strict JSON. */
export function readJsonOrNull(file: string): unknown {
  return parseJson(readTextOrNull(file)?.replace(/^\ufeff/, '') ?? '');
}
