// These functions weaken or drop an edit when it is unclear which file it changed, or whose edit it is.
import type { Edit } from '../model/edit.ts';
import type { Candidate } from './change.ts';

/** Returns the edits oldest first, without duplicates. */
export function sortEdits<Found extends Edit>(edits: readonly Found[]): Found[] {
  return [...new Map(edits.map((edit) => [edit.id, edit])).values()].sort((a, b) => a.time - b.time || a.id - b.id);
}

/** A path that the log truncated is matched as a prefix. When it fits several files, nothing says which was meant. */
export function withCutPath(edit: Edit, fitsOtherFiles: boolean): Edit {
  return fitsOtherFiles ? { ...edit, strength: 'unknown' } : edit;
}

/**
 * A log that git tracks belongs to whoever committed it. If several people did, an edit known only by time could be
 * anyone's.
 */
export function withLogOwners(edit: Candidate, logOwners: string[]): Candidate {
  const isAnyones = logOwners.length > 1 && edit.content.form === 'touch';
  return { ...edit, logOwners, strength: isAnyones ? 'unknown' : edit.strength };
}

/** Whether `copy` only puts a backup back, and so writes nothing new. `earlier` are the edits that made its source. */
export function restoresBackup(copy: Edit, earlier: readonly Edit[]): boolean {
  const last = earlier.at(-1)?.content;
  return last?.form === 'copy' && last.from === copy.path;
}
