// Two questions turn on a commit's other files: whether its trailer stands, and whether it carries the user's work.

import type { AgentEvent } from '../model/event.ts';
import type { Commit, Person } from '../model/verdict.ts';
import { type AttributedChange, type Candidate, precedes } from './change.ts';
import { MAX_COMMIT_DELAY_MS, UNMISTAKABLE } from './thresholds.ts';
import { toolNamedBy } from './trailers.ts';

/** Someone else's commit is theirs unless content proves that it carries the user's edit. */
export function isProven({ change, matches }: AttributedChange): boolean {
  const logOwners = (matches.latest?.edit as Candidate | undefined)?.logOwners;
  return change.byUser || matches.matchedWeight >= UNMISTAKABLE || Boolean(logOwners?.includes(change.author));
}

/** Whether the commit's other files can change a verdict on this one. */
export function needsCommitCheck(attributed: AttributedChange, user: Person): boolean {
  const { commit, byUser, committedByUser } = attributed.change;
  if (!commit) return false;
  if (attributed.matches.latest) return !isProven(attributed);
  const namesUser = byUser || committedByUser || commit.trailers.some((value) => value.includes(`<${user.email}>`));
  return namesUser && toolNamedBy(commit)?.isAuthor === false;
}

/** Only files with such an edit are checked. */
export function isShortlyBefore(edit: Candidate, { authored, committed }: Commit): boolean {
  return precedes(edit, committed) && edit.time > authored - MAX_COMMIT_DELAY_MS;
}

/** Whether this one file shows that the user's evidence accounts for the commit. */
export function explainsCommit({ change, matches }: AttributedChange): boolean {
  return change.byUser ? matches.latest !== undefined : matches.matchedWeight >= UNMISTAKABLE;
}

/** Whether a shell command, started before the commit, is the one that made it. */
export function madeCommit({ text, ended }: Pick<AgentEvent, 'text' | 'ended'>, { authored }: Commit): boolean {
  return /\bgit\b.*\bcommit\b/.test(text ?? '') && (ended ?? authored) >= authored;
}
