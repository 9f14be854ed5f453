import { isSamePerson } from '../git/identity.ts';
import { CHECKPOINT_REFS, FETCHED_CHECKPOINTS, listCheckpointRefs } from '../git/remote/checkpoints.ts';
import { notePull } from '../git/remote/last-pull.ts';
import { fetchRefs, type Remote, shownName } from '../git/remote/remotes.ts';
import { FETCHED, listTeamRefs, PUBLISHED, type TeamRef } from '../git/remote/team-refs.ts';
import type { Repository } from '../git/repository.ts';
import type { PulledRef, PullResult } from '../model/sharing-results.ts';
import type { Person } from '../model/verdict.ts';
import { deleteCheckpointStores } from '../store/checkpoints.ts';
import { sha256 } from '../util/sha256.ts';
import { readContents } from './contents.ts';
import { countHoldings } from './tally.ts';

/** Makes the local copies of a remote's evidence what the remote has now. */
export async function fetchEvidence(repository: Repository, remote: Remote): Promise<void> {
  await fetchRefs(repository, remote, [`+${PUBLISHED}*:${fetchedFolder(remote)}*`], { prune: true, whole: true });
  notePull(repository);
}

/** Fetches like `fetchEvidence`, and reports what each ref holds. */
export async function pullEvidence(
  repository: Repository,
  remote: Remote,
  user: Person,
): Promise<Omit<PullResult, 'checkpoints'>> {
  const folder = fetchedFolder(remote);
  const list = async (): Promise<TeamRef[]> =>
    (await listTeamRefs(repository)).evidence
      .filter(({ name }) => name.startsWith(folder))
      .map(({ name, commit }) => ({ name: PUBLISHED + name.slice(folder.length), commit }));
  const earlier = new Map((await list()).map(({ name, commit }) => [name, commit]));
  await fetchEvidence(repository, remote);
  const refs: PulledRef[] = [];
  for (const { name, commit } of await list()) {
    const { manifest, files, unreadable } = await readContents(repository, commit);
    const publisher = typeof manifest === 'object' ? manifest.publisher : null;
    refs.push({
      ref: name,
      status: typeof manifest === 'object' ? 'ok' : manifest,
      publisher,
      mine: publisher !== null && isSamePerson(publisher, user),
      changed: earlier.get(name) !== commit,
      holds: countHoldings(publisher ? files : []),
      unreadable: publisher ? unreadable : 0,
    });
    earlier.delete(name);
  }
  return { remote: shownName(remote), refs, removed: [...earlier.keys()] };
}

/** The copies of the checkpoints that Entire keeps behind refs on a remote, by id. */
export async function listFetchedCheckpoints(repository: Repository, remote: Remote): Promise<Map<string, string[]>> {
  return (await listCheckpointRefs(repository, [fetchedFolder(remote, FETCHED_CHECKPOINTS)])).byId;
}

/**
 * Makes the local copies of a remote's checkpoints what the remote has now. No clone or plain fetch brings such refs.
 */
export async function pullCheckpoints(repository: Repository, remote: Remote): Promise<PullResult['checkpoints']> {
  const earlier = await listFetchedCheckpoints(repository, remote);
  // The refs below `v2` are those of a layout that Entire gave up, and they are large.
  const refspecs = [`+${CHECKPOINT_REFS}*:${fetchedFolder(remote, FETCHED_CHECKPOINTS)}*`, `^${CHECKPOINT_REFS}v2/*`];
  await fetchRefs(repository, remote, refspecs, { prune: true, whole: true });
  const now = await listFetchedCheckpoints(repository, remote);
  // A team may have deleted a checkpoint because of what its logs say.
  if ([...earlier.keys()].some((id) => !now.has(id))) deleteCheckpointStores(repository.commonFolder);
  notePull(repository);
  return { amount: now.size, changed: [...now].filter(([id, [commit]]) => earlier.get(id)?.[0] !== commit).length };
}

/** Where the copies of a remote's refs are kept. A URL is no valid part of a ref's name. */
export function fetchedFolder({ name }: Pick<Remote, 'name'>, parent = FETCHED): string {
  return `${parent}${/^\w[\w-]*$/.test(name) ? name : sha256(name).slice(0, 16)}/`;
}
