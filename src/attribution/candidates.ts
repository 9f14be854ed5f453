// What an edit is worth when it is unclear which file, or whose, it is.
import type { Edit } from '../model/edit.ts';
import type { Candidate } from './change.ts';

/** Each edit once, oldest first. */
export function inOrder<Found extends Edit>(edits: readonly Found[]): Found[] {
  return [...new Map(edits.map((edit) => [edit.id, edit])).values()].sort((a, b) => a.time - b.time || a.id - b.id);
}

/** A cut path matches by its start. When that fits several files, nothing says which one was meant. */
export function withCutPath(edit: Edit, fitsOtherFiles: boolean): Edit {
  return fitsOtherFiles ? { ...edit, strength: 'unknown' } : edit;
}

/** A log that git tracks is that of whoever committed it. If several did, its times could be anyone's. */
export function withLogOwners(edit: Candidate, logOwners: string[]): Candidate {
  const isAnyones = logOwners.length > 1 && edit.content.form === 'touch';
  return { ...edit, logOwners, strength: isAnyones ? 'unknown' : edit.strength };
}

/** Putting a backup back writes nothing new. `earlier` are the edits that made the file that `copy` copies. */
export function restoresBackup(copy: Edit, earlier: readonly Edit[]): boolean {
  const last = earlier.at(-1)?.content;
  return last?.form === 'copy' && last.from === copy.path;
}
