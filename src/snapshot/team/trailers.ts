import type { Repository } from '../../git/repository.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import type { TeamEvidence, TeamTrailer } from '../../model/team.ts';
import type { Commit } from '../../model/verdict.ts';
import { pathFingerprint } from '../../sources/team/fingerprint.ts';
import { unique } from '../../util/collections.ts';
import type { Publication } from './publications.ts';
import { readHistory } from './rewrites.ts';

/**
 * Makes a test of whether a publication rules out a commit's trailer for a file. `squashes` hold published work, but
 * were not published themselves. A squash keeps the trailer's guess for a file if a published commit kept it since the
 * publisher last changed that file.
 */
export async function loadTrailers(
  repository: Repository,
  publication: Publication,
  squashes: ReadonlyMap<string, Commit>,
  changes: readonly ChangeRef[],
): Promise<TeamEvidence['clears']> {
  const { trailers } = publication.manifest;
  const keeping = (path: string): TeamTrailer[] => {
    const print = pathFingerprint(path);
    return trailers.filter(({ stands }) => [...stands.values()].some((prints) => prints.includes(print)));
  };
  const open = changes.filter((ref) => squashes.has(ref.commit ?? '') && keeping(ref.path).length > 0);
  const [tips, paths] = [unique(open.flatMap((ref) => ref.commit ?? [])), unique(open.map((ref) => ref.path))];
  const history = open.length
    ? await readHistory(repository, publication, tips, paths, trailers[0]?.authored ?? 0)
    : null;

  const partsOf = (squash: Commit, path: string): TeamTrailer[] => {
    const earlier = (history?.steps ?? []).filter(
      ({ commit, ref }) => ref.path === path && history?.descends(squash.id, commit.id),
    );
    return keeping(path).filter(
      ({ authored }) => authored <= squash.committed && earlier.every(({ commit }) => commit.authored < authored),
    );
  };
  return (commit, path, agent) => {
    const own = publication.trailerOf(commit);
    if (own ? !own.clearsAny : !squashes.has(commit.id)) return false;
    const print = pathFingerprint(path);
    return !(own ? [own] : partsOf(commit, path)).some(({ stands }) => stands.get(agent)?.includes(print));
  };
}
