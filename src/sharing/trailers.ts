import { toolsNamedBy } from '../attribution/trailers.ts';
import type { LoggedCommit } from '../git/log.ts';
import { keyOf } from '../model/change-ref.ts';
import type { TeamTrailer } from '../model/team.ts';
import type { BlamedChange } from '../pipeline/load-changes.ts';
import { pathFingerprint } from '../sources/team/fingerprint.ts';
import { getOrInsert } from '../util/collections.ts';

/**
 * Lists, for each commit that names a tool, the files for which this machine's evidence does not refute the tool.
 * `judged` holds all of the commits' changes that are not withheld.
 */
export function describeTrailers(commits: readonly LoggedCommit[], judged: readonly BlamedChange[]): TeamTrailer[] {
  const verdictsByChange = new Map(judged.map(({ ref, verdicts }) => [keyOf(ref), verdicts]));
  return commits.map((commit) => {
    const tools = toolsNamedBy(commit);
    const stands = new Map<string, string[]>();
    for (const { path } of commit.files) {
      const verdict = verdictsByChange.get(keyOf({ commit: commit.id, path }))?.last();
      // The trailer still applies to a file that has no verdict to publish, because teammates would otherwise attribute
      // the file to its git author.
      const isOpen = !verdict || verdict.actor === 'unknown';
      const tool = isOpen ? tools[0] : tools.find(({ tool }) => verdict.source === 'commit' && verdict.tool === tool);
      if (tool) getOrInsert(stands, tool.agent, () => []).push(pathFingerprint(path));
    }
    const clearsAny = (stands.get(tools[0]?.agent ?? '')?.length ?? 0) < commit.files.length;
    return { commit: commit.id, authored: Math.max(0, commit.authored), clearsAny, stands };
  });
}

/**
 * Adds new findings to the published ones, and sorts them oldest first. A published finding is kept even when its
 * commit is gone.
 */
export function mergeTrailers(published: readonly TeamTrailer[], found: readonly TeamTrailer[]): TeamTrailer[] {
  const byCommit = new Map(published.map((trailer) => [trailer.commit, trailer]));
  // Another clone may have tied a session to the commit where this clone cannot, so a finding that clears no file
  // replaces nothing.
  for (const trailer of found)
    if (trailer.clearsAny || !byCommit.has(trailer.commit)) byCommit.set(trailer.commit, trailer);
  return [...byCommit.values()].sort((a, b) => a.authored - b.authored);
}
