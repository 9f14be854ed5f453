import { isOff } from '../../git/repository.ts';
import { listTeamRefs, mayHaveTeamRefs } from '../../git/team-refs.ts';
import type { Commit, Verdict } from '../../model/verdict.ts';
import type { ChangeRef } from '../change-ref.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

/** What others' evidence says about a line. */
export type TeamMatch = Pick<Verdict, 'actor' | 'confidence' | 'session' | 'subagent' | 'model' | 'tool' | 'shared'> & {
  time: number | null;
};

/** Evidence that reached this repository through git. */
export interface TeamEvidence {
  /** By index in `after`, for a commit's change to the file at `path`. */
  matchesIn(change: { commit: Commit; path: string; before: string; after: string }): ReadonlyMap<number, TeamMatch>;
  /** Whether it explains any line of the commit, in which case the commit's trailers decide nothing. */
  covers(commit: Commit): boolean;
}

const SETTING = 'cc-blame.useshared';

const refsOf = perSnapshot(async ({ repository, config }) => {
  return !isOff(config, SETTING) && mayHaveTeamRefs(repository) ? listTeamRefs(repository) : null;
});

/** The same project, answering from the user's own evidence alone. */
export function withoutTeamEvidence(snapshot: RepoSnapshot): RepoSnapshot {
  return { ...snapshot, memos: new Map(), config: new Map([...snapshot.config, [SETTING, ['false']]]) };
}

/** The shared evidence on these changes of these commits, or null when there is none. */
export async function loadTeamEvidence(
  snapshot: RepoSnapshot,
  commits: readonly Commit[],
  changes: readonly ChangeRef[],
): Promise<TeamEvidence | null> {
  const refs = commits.length ? await refsOf(snapshot) : null;
  if (!refs) return null;
  const [teammates, notes] = await Promise.all([
    refs.evidence.length
      ? (await import('./teammates.ts')).loadTeammates(snapshot, refs.evidence, commits, changes)
      : [],
    refs.notes.length ? (await import('./git-ai-notes.ts')).loadNotes(snapshot, refs.notes, commits) : [],
  ]);
  const sources = [...teammates, ...notes];
  if (sources.length === 0) return null;
  return {
    matchesIn(change) {
      const claims = new Map<number, TeamMatch>();
      for (const source of sources) {
        for (const [index, claim] of source.matchesIn(change)) {
          const standing = claims.get(index);
          if (!standing || (standing.confidence === 'likely' && claim.confidence === 'certain'))
            claims.set(index, claim);
        }
      }
      return claims;
    },
    covers: (commit) => sources.some((source) => source.covers(commit)),
  };
}
