import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import { stampOf } from '../util/fs.ts';
import { canonicalPath } from '../util/paths.ts';

/** Where a document's text comes from. */
export interface Source {
  /** The file's path with links resolved, since an editor shows the file that a link leads to. */
  path: string;
  revision?: string;
  stage?: number;
  /** The document is the file on disk and not git's copy, so any difference in the buffer was typed. */
  isEditable: boolean;
}

/** Returns null for a document that is not a file on this machine. */
export function parseSource(uri: string): Source | null {
  try {
    const url = new URL(uri);
    if (url.protocol !== 'git:') return { path: realPath(fileURLToPath(url)), isEditable: true };
    // VS Code's diff views use `git:` URIs. The refs '' and '~' are the index, and ':2' and '~2' are a stage of a
    // conflict.
    const { path, ref } = JSON.parse(decodeURIComponent(url.search.slice(1)));
    if (typeof path !== 'string' || typeof ref !== 'string') return null;
    const version = /^(?:~?|[~:][0-3])$/.test(ref) ? { stage: Number(ref.slice(1)) } : { revision: ref };
    return { path: realPath(path), ...version, isEditable: false };
  } catch {
    return null;
  }
}

/**
 * Returns a string that changes with each save, and when a repository is made around the file. The string is empty when
 * the file is not on disk. For git's copy it is the text, which the editor replaces when the index changes.
 */
export function readState(source: Source | null, document: TextDocument): string {
  if (!source?.isEditable) return document.getText();
  const stamp = stampOf(source.path);
  return stamp && `${stamp} ${findEnclosingRepository(canonicalPath(source.path))}`;
}

function realPath(file: string): string {
  return fs.existsSync(file) ? fs.realpathSync(file) : file;
}
