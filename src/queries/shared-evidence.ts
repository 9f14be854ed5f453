import { isOff } from '../git/repository.ts';
import { listSharedRefs, mayHaveSharedRefs } from '../git/shared-refs.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import type { ChangeRef } from './changes.ts';
import { oncePerProject, type Project } from './project.ts';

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

const SETTING = 'cc-blame.useshared';

const refsOf = oncePerProject(async ({ repository, config }) => {
  return !isOff(config, SETTING) && mayHaveSharedRefs(repository) ? listSharedRefs(repository) : null;
});

/** The same project, answering from the user's own evidence alone. */
export function withoutSharedEvidence(project: Project): Project {
  return { ...project, config: new Map([...project.config, [SETTING, ['false']]]) };
}

/** The shared evidence on these changes of these commits, or null when there is none. */
export async function loadSharedEvidence(
  project: Project,
  commits: readonly Commit[],
  changes: readonly ChangeRef[],
): Promise<SharedEvidence | null> {
  const refs = commits.length ? await refsOf(project) : null;
  if (!refs) return null;
  const [teammates, notes] = await Promise.all([
    refs.evidence.length
      ? (await import('./shared/teammates.ts')).loadTeammates(project, refs.evidence, commits, changes)
      : [],
    refs.notes.length ? (await import('./shared/notes.ts')).loadNotes(project, refs.notes, commits) : [],
  ]);
  const sources = [...teammates, ...notes];
  if (sources.length === 0) return null;
  return {
    claimsOn(change) {
      const claims = new Map<number, SharedClaim>();
      for (const source of sources) {
        for (const [index, claim] of source.claimsOn(change)) {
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
