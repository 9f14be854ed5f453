import { type Candidate, type ChangeAttribution, hasText, reachesUnseen } from './change.ts';

/**
 * Edits made since HEAD was committed can be in no commit. Where they are all there is to an uncommitted change, older
 * edits are not looked at. This says whether to try that: each has to make sense without the older ones.
 */
export function standAlone(freshEdits: readonly Candidate[]): boolean {
  // Which lines of a rewritten file are new depends on what older edits had left in it.
  const standsAlone = (edit: Candidate): boolean =>
    edit.content.form === 'write' ? edit.content.created === true : hasText(edit) && !reachesUnseen(edit);
  return freshEdits.length > 0 && freshEdits.every(standsAlone);
}

/** Whether the edits reverse the whole change, and match every line of it. */
export function isFullyExplained({ matches, mayBeRenamed }: ChangeAttribution): boolean {
  return matches.rest !== undefined && !matches.personMayBeLast && !mayBeRenamed;
}
