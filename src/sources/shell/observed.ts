import type { Hunk } from '../../model/edit.ts';
import { canonicalPath } from '../../util/paths.ts';
import { isFields, listOf } from '../json.ts';
import { readPatchHunks } from '../patch.ts';

/** How the working tree differed after a command. It does not show who made each difference. */
export interface ObservedChanges {
  files: ObservedFile[];
  /** Another call of Claude's ran at the same time, and may have made any of the changes. */
  shared: boolean;
  /**
   * These trees were compared completely. A file under one of the roots did not change, unless it is in `files` or
   * under that root's `except`.
   */
  complete?: { root: string; except: string[] }[];
}

export interface ObservedFile {
  /** The path is absolute and canonical. */
  path: string;
  change: 'created' | 'modified' | 'deleted';
  /** The hunks are absent when the file is binary, sensitive or too large. */
  hunks?: Hunk[];
  /** A created file names a deleted one here if the two have the same content. */
  movedFrom?: string;
  /** Something else could write this file at the same time, even if `ObservedChanges.shared` is false. */
  shared?: boolean;
  /** The call waited after the file was first seen, as for permission, so a person may have saved it too. */
  waited?: boolean;
}

/** Added text with fewer letters and digits than this could stand in a command by chance. */
const MIN_SIGNIFICANT_LETTERS = 12;

const pathsIn = (value: unknown): string[] =>
  Array.isArray(value) ? value.flatMap((file) => (typeof file === 'string' ? canonicalPath(file) : [])) : [];

/** Reads the comparison that Claude Code attaches to a Bash result. Returns undefined when the client made none. */
export function readBashEditDiff(bashEditDiff: unknown): ObservedChanges | undefined {
  if (!isFields(bashEditDiff) || !Array.isArray(bashEditDiff.files) || bashEditDiff.skipped) return undefined;
  const files = new Map<string, ObservedFile>();
  for (const path of pathsIn(bashEditDiff.changedFiles)) files.set(path, { path, change: 'modified' });
  for (const path of pathsIn(bashEditDiff.createdFiles)) files.set(path, { path, change: 'created' });
  for (const path of pathsIn(bashEditDiff.deletedFiles)) files.set(path, { path, change: 'deleted' });
  for (const file of listOf(bashEditDiff.files)) {
    if (typeof file.filePath !== 'string') continue;
    const path = canonicalPath(file.filePath);
    const change = file.deleted ? 'deleted' : file.created ? 'created' : (files.get(path)?.change ?? 'modified');
    const hunks = readPatchHunks(file.hunks);
    files.set(path, hunks?.length ? { path, change, hunks } : { path, change });
  }
  return { files: markMoves([...files.values()]), shared: bashEditDiff.shared === true };
}

/** Whether the command spells out all that the file gained. */
export function holdsText(command: string, file: ObservedFile): boolean {
  const added = linesWith('+', file);
  const letters = added.join('').replace(/[^\p{L}\p{N}]/gu, '').length;
  return letters >= MIN_SIGNIFICANT_LETTERS && added.every((line) => command.includes(line.slice(1).trim()));
}

/** Whether each line that the file gained took the place of another, and holds one of these texts. */
export function onlySubstitutes(texts: string[], file: ObservedFile): boolean {
  const added = linesWith('+', file);
  const holdsOne = (line: string): boolean => texts.some((text) => line.includes(text.trim()));
  return added.length > 0 && added.length <= linesWith('-', file).length && added.every(holdsOne);
}

function linesWith(sign: '+' | '-', { hunks = [] }: ObservedFile): string[] {
  return hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith(sign)));
}

/** Claude Code shows a move as one file deleted and another made with the same lines. */
function markMoves(files: ObservedFile[]): ObservedFile[] {
  const textOf = ({ hunks }: ObservedFile): string | undefined =>
    hunks?.flatMap(({ lines }) => lines.map((line) => line.slice(1))).join('\n');
  const deleted = new Map(files.filter(({ change }) => change === 'deleted').map((file) => [textOf(file), file.path]));
  return files.map((file) => {
    const movedFrom = file.change === 'created' && file.hunks && deleted.get(textOf(file));
    return movedFrom ? { ...file, movedFrom } : file;
  });
}
