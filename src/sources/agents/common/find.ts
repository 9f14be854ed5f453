import fs from 'node:fs';
import path from 'node:path';
import type { AgentLog } from '../adapter.ts';

export type OnError = (path: string, error: unknown) => void;

type Name = Pick<RegExp, 'test'>;

export interface LogLayout {
  /** Each item matches the names of the subfolders on one level. */
  folders?: readonly Name[];
  /** The least number of those levels that lie above a log. The default is all of them. */
  minDepth?: number;
  file: Name;
}

/** Finds the files below `top` that fit a layout. What cannot be listed is passed to `onError`. */
export function findFiles(top: string, layout: LogLayout, onError: OnError): AgentLog[] {
  const { folders = [], minDepth = folders.length } = layout;
  const files: AgentLog[] = [];
  // `isFolder` spares a folder its `stat`. Any other place may be a link to a folder.
  const visit = (place: string, depth: number, mayEnter: boolean, mayTake: boolean, isFolder = false): void => {
    try {
      const stats = isFolder ? undefined : fs.statSync(place, { throwIfNoEntry: false });
      if (mayTake && stats?.isFile()) files.push(logAt(place, stats));
      if (!mayEnter || !(isFolder || stats?.isDirectory())) return;
      for (const item of fs.readdirSync(place, { withFileTypes: true })) {
        const enters = !item.isFile() && Boolean(folders[depth]?.test(item.name));
        const takes = depth >= minDepth && layout.file.test(item.name);
        if (enters || takes) visit(place + path.sep + item.name, depth + 1, enters, takes, item.isDirectory());
      }
    } catch (error) {
      // Agents delete and move their logs at any time.
      if (!/^(?:ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? '')) onError(place, error);
    }
  };
  visit(top, 0, true, false);
  return files;
}

export function logAt(file: string, { size, mtimeMs, birthtimeMs }: fs.Stats): AgentLog {
  return { path: file, size, mtime: mtimeMs, created: birthtimeMs || mtimeMs };
}
