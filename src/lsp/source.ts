import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { statIfThere } from '../util/fs.ts';

/** Where a document's text comes from. */
export interface Source {
  /** With links resolved, since an editor shows the file that a link leads to. */
  path: string;
  revision?: string;
  /** It is the file on disk, and not git's copy, so that what differs was typed. */
  isEditable: boolean;
}

/** Null for a document that is no file of this machine. */
export function sourceOf(uri: string): Source | null {
  try {
    const url = new URL(uri);
    if (url.protocol !== 'git:') return { path: realPath(fileURLToPath(url)), isEditable: true };
    // VS Code's diff views. The index is '' beside HEAD, and '~' beside the working tree.
    const { path, ref } = JSON.parse(decodeURIComponent(url.search.slice(1)));
    if (typeof path !== 'string' || typeof ref !== 'string') return null;
    return { path: realPath(path), revision: ref === '~' ? 'HEAD' : ref || undefined, isEditable: false };
  } catch {
    return null;
  }
}

/** Differs after each save. Empty when the text is not read from disk, or there is no file. */
export function diskState(source: Source | null): string {
  const stats = source && !source.revision ? statIfThere(source.path) : undefined;
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

function realPath(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync(file) : file;
}
