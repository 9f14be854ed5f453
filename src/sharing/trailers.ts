import { toolsNamedBy } from '../attribution/trailers.ts';
import { refsOfCommits } from '../git/changes/change-refs.ts';
import type { LoggedCommit } from '../git/log.ts';
import type { TeamTrailer } from '../model/team.ts';
import { loadChanges } from '../pipeline/load-changes.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { pathFingerprint } from '../sources/team/fingerprint.ts';
import { getOrInsert } from '../util/collections.ts';

/** For each commit that names a tool, lists the files for which that guess holds on this machine. */
export async function describeTrailers(
  snapshot: RepoSnapshot,
  commits: readonly LoggedCommit[],
  isWithheld: (path: string) => boolean,
): Promise<TeamTrailer[]> {
  const named = commits
    .filter((commit) => toolsNamedBy(commit).length > 0)
    .map((commit) => ({ commit, refs: refsOfCommits([commit]) }));
  if (named.length === 0) return [];
  const changes = named.flatMap(({ refs }) => refs).filter((ref) => ![ref.path, ref.oldPath].some(isWithheld));
  const told = new Map((await loadChanges(snapshot, { changes, lines: 'none' })).map((one) => [one.ref, one.verdicts]));
  return named.map(({ commit, refs }) => {
    const tools = toolsNamedBy(commit);
    const stands = new Map<string, string[]>();
    for (const ref of refs) {
      const verdict = told.get(ref)?.last();
      // Clearing a file of which nothing else is published would give it to its git author.
      const isOpen = !verdict || verdict.actor === 'unknown';
      const tool = isOpen ? tools[0] : tools.find(({ tool }) => verdict.source === 'commit' && verdict.tool === tool);
      if (tool) getOrInsert(stands, tool.agent, () => []).push(pathFingerprint(ref.path));
    }
    const clearsAny = (stands.get(tools[0]?.agent ?? '')?.length ?? 0) < refs.length;
    return { commit: commit.id, authored: Math.max(0, commit.authored), clearsAny, stands };
  });
}

/** Adds new findings to published ones, which stay even when their commits are gone. Oldest first. */
export function mergeTrailers(published: readonly TeamTrailer[], found: readonly TeamTrailer[]): TeamTrailer[] {
  const byCommit = new Map(published.map((trailer) => [trailer.commit, trailer]));
  // Another clone may have tied a session to the commit where this clone cannot, so a finding that clears no file
  // replaces nothing.
  for (const trailer of found)
    if (trailer.clearsAny || !byCommit.has(trailer.commit)) byCommit.set(trailer.commit, trailer);
  return [...byCommit.values()].sort((a, b) => a.authored - b.authored);
}
