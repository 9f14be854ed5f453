// These functions decide whether someone else's commit carries the user's work, as a maintainer's squash does.

import type { Commit } from '../model/verdict.ts';
import { type AttributedChange, type Candidate, precedes } from './change.ts';
import { MAX_COMMIT_DELAY_MS, UNMISTAKABLE } from './thresholds.ts';

/**
 * Whether a change's matches may be believed. Someone else's commit stays theirs unless its content proves otherwise.
 */
export function isProven(attributed: AttributedChange): boolean {
  const { change, matches } = attributed;
  const logOwners = (matches.latest?.edit as Candidate | undefined)?.logOwners;
  return change.byUser || provesCommit(attributed) || Boolean(logOwners?.includes(change.author));
}

/**
 * Whether the commit's other files have to be checked. A file with too little text to prove that the commit carries the
 * user's work still counts if another file proves it.
 */
export function needsCommitCheck(attributed: AttributedChange): boolean {
  return attributed.matches.latest !== undefined && !isProven(attributed);
}

/** Whether an edit is recent enough to be in the commit. The commit check reads only files that have such an edit. */
export function isShortlyBefore(edit: Candidate, { authored, committed }: Commit): boolean {
  return precedes(edit, committed) && edit.time > authored - MAX_COMMIT_DELAY_MS;
}

export function provesCommit({ matches }: AttributedChange): boolean {
  return matches.matchedWeight >= UNMISTAKABLE;
}
