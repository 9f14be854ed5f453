import { listTeamRefs } from '../../git/remote/team-refs.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import { newestOf, type TeamEvidence, type TeamMatch } from '../../model/team.ts';
import type { Commit } from '../../model/verdict.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { USE_SHARED, usesShared } from './setting.ts';

export const refsOf = perSnapshot(async ({ repository, config }) =>
  usesShared(config) && repository.refIds.team ? listTeamRefs(repository) : null,
);

/** Returns a snapshot of the same project that answers from the user's own evidence alone. */
export function withoutTeamEvidence(snapshot: RepoSnapshot): RepoSnapshot {
  return { ...snapshot, memos: new Map(), config: new Map([...snapshot.config, [USE_SHARED, ['false']]]) };
}

/** Loads the shared evidence on these changes of these commits, or null when there is none. */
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
    refs.notes.length ? (await import('./git-ai-notes.ts')).loadNotes(snapshot, refs.notes, commits, changes) : [],
  ]);
  const sources = [...teammates, ...notes];
  if (sources.length === 0) return null;
  return {
    matchesIn(change) {
      const all = sources.map((source) => source.matchesIn(change));
      return {
        added: mergeMatches(all.map(({ added }) => added)),
        removed: mergeMatches(all.map(({ removed }) => removed)),
        last: newestOf(all.flatMap(({ last }) => last ?? [])),
      };
    },
    coversAuthor: (commit) => sources.some((source) => source.coversAuthor(commit)),
    clears: (commit, path, agent) => sources.some((source) => source.clears(commit, path, agent)),
  };
}

/**
 * Merges the sources' matches. The first source to name a line wins, unless its match is a guess and a later one is
 * certain.
 */
function mergeMatches(sources: ReadonlyMap<number, TeamMatch>[]): Map<number, TeamMatch> {
  const matches = new Map<number, TeamMatch>();
  for (const source of sources) {
    for (const [index, match] of source) {
      const earlier = matches.get(index);
      if (!earlier || (earlier.confidence === 'likely' && match.confidence === 'certain')) matches.set(index, match);
    }
  }
  return matches;
}
