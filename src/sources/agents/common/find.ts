import fs from 'node:fs';
import path from 'node:path';
import type { AgentLog } from '../adapter.ts';

export type OnError = (path: string, error: unknown) => void;

/** Finds the files below `folder` that fit `pattern`. Each item of the pattern matches the names on one level. */
export function findFiles(folder: string, pattern: readonly RegExp[], onError: OnError): AgentLog[] {
  const [name, ...below] = pattern;
  try {
    const stats = fs.statSync(folder, { throwIfNoEntry: false });
    if (!name) return stats?.isFile() ? [logAt(folder, stats)] : [];
    if (!stats?.isDirectory()) return [];
    return fs
      .readdirSync(folder)
      .flatMap((item) => (name.test(item) ? findFiles(path.join(folder, item), below, onError) : []));
  } catch (error) {
    // Agents delete and move their logs at any time.
    if (!/^(?:ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')) onError(folder, error);
    return [];
  }
}

export function logAt(file: string, { size, mtimeMs, birthtimeMs }: fs.Stats): AgentLog {
  return { path: file, size, mtime: mtimeMs, created: birthtimeMs || mtimeMs };
}
