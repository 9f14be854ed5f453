import fs from 'node:fs';
import path from 'node:path';

/** Writes a file that only the user can read, and that nobody sees half written. */
export function writePrivate(file: string, text: string): void {
  const draft = `${file}.${process.pid}.tmp`;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  try {
    fs.writeFileSync(draft, text, { mode: 0o600 });
    fs.renameSync(draft, file);
  } catch (error) {
    removeFile(draft);
    throw error;
  }
}

/** Does nothing when the file is gone already, or cannot be removed. */
export function removeFile(file: string): void {
  try {
    fs.unlinkSync(file);
  } catch {}
}

export function textOrNull(file: string): string | null {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return null;
  }
}

/** The names in a folder, in order; none when it cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Milliseconds since the file was last written; infinite when there is none. */
export function ageOf(file: string): number {
  return Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Number.NEGATIVE_INFINITY);
}
