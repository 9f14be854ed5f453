// These functions decide whether a commit's trailer applies to a file that no edit explains. Agents often commit what a
// person typed.

import type { AgentEvent } from '../model/event.ts';
import type { Commit } from '../model/verdict.ts';
import { endOfSecond } from '../util/git-time.ts';
import { MAX_COMMIT_DELAY_MS } from './thresholds.ts';

/** A recorded session that made a commit, or edited one of its paths since its author's previous commit. */
export interface CommitSession {
  agent: string;
  /** Calls that could have written unseen, and subagents whose own calls are missing. */
  blindSpots: BlindSpot[];
}

export interface BlindSpot {
  /** When the call ended, or null if it was not seen to end. */
  ended: number | null;
  /** Whether the call could have written a file. `path` is relative to the repository's root. */
  reaches: (path: string) => boolean;
}

/**
 * Whether the record shows that `agent` left the file alone: some of its sessions are behind the commit, and none
 * could have written the file unseen since it was last committed.
 */
export function clearsFile(
  sessions: readonly CommitSession[],
  agent: string,
  path: string,
  previousCommit: number | null,
): boolean {
  const own = sessions.filter((session) => session.agent === agent);
  const couldWrite = ({ ended, reaches }: BlindSpot): boolean =>
    (ended === null || previousCommit === null || ended >= previousCommit) && reaches(path);
  return own.length > 0 && !own.some((session) => session.blindSpots.some(couldWrite));
}

/** Whether a shell command is the one that made the commit, or amended it. A rebase keeps the author time. */
export function madeCommit(call: Pick<AgentEvent, 'text' | 'time' | 'ended'>, commit: Commit): boolean {
  const wasRunningAt = (time: number): boolean => call.time < endOfSecond(time) && (call.ended ?? time) >= time;
  const text = call.text ?? '';
  if (!/\b(?:git|jj)\b[^\n;|&]*\bcommit\b/.test(text)) return false;
  return wasRunningAt(commit.authored) || (text.includes('--amend') && wasRunningAt(commit.committed));
}

/**
 * Returns the time of the author's previous commit, at most a week back. Colleagues' commits, and later commits that a
 * rebase put underneath, are passed over.
 */
export function findPreviousOwnCommitTime(commit: Commit, ancestors: ReadonlyMap<string, Commit>): number {
  const earliest = commit.authored - MAX_COMMIT_DELAY_MS;
  const parentOf = ({ parents }: Commit): Commit | undefined => ancestors.get(parents[0] ?? '');
  for (let other = parentOf(ancestors.get(commit.id) ?? commit); other; other = parentOf(other)) {
    if (other.author.email === commit.author.email && other.authored <= commit.authored)
      return Math.max(earliest, other.authored);
  }
  return earliest;
}
