import type { Commit, Verdict } from '../model/verdict.ts';
import type { ChangeRef } from './changes.ts';
import type { Project } from './project.ts';

/** What others' evidence says about a line. */
export type SharedClaim = Pick<
  Verdict,
  'actor' | 'confidence' | 'session' | 'subagent' | 'model' | 'tool' | 'shared'
> & {
  time: number | null;
};

/** Evidence that reached this repository through git. */
export interface SharedEvidence {
  /** By index in `after`, for a commit's change to the file at `path`. */
  claimsOn(change: { commit: Commit; path: string; before: string; after: string }): ReadonlyMap<number, SharedClaim>;
  /** Whether it explains any line of the commit, in which case the commit's trailers decide nothing. */
  covers(commit: Commit): boolean;
}

/** The shared evidence on these commits, or null when there is none. */
export async function loadSharedEvidence(
  _project: Project,
  _commits: readonly Commit[],
  _changes?: readonly ChangeRef[],
): Promise<SharedEvidence | null> {
  return null;
}
