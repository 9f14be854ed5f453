import { isSamePerson } from '../git/identity.ts';
import { notePull } from '../git/remote/last-pull.ts';
import { fetchRefs, type Remote, shownName } from '../git/remote/remotes.ts';
import { FETCHED, listTeamRefs, PUBLISHED, type TeamRef } from '../git/remote/team-refs.ts';
import type { Repository } from '../git/repository.ts';
import type { PulledRef, PullResult } from '../model/sharing-results.ts';
import type { Person } from '../model/verdict.ts';
import { sha256 } from '../util/sha256.ts';
import { readContents } from './contents.ts';
import { tally } from './tally.ts';

/** Makes the local copies of a remote's evidence what the remote has now. */
export async function fetchEvidence(repository: Repository, remote: Remote): Promise<void> {
  await fetchRefs(repository, remote, [`+${PUBLISHED}*:${fetchedFolder(remote)}*`], { prune: true, whole: true });
  notePull(repository);
}

/** The same, with an account of what each ref holds. */
export async function pullEvidence(repository: Repository, remote: Remote, user: Person): Promise<PullResult> {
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
      holds: tally(publisher ? files : []),
      unreadable: publisher ? unreadable : 0,
    });
    earlier.delete(name);
  }
  return { remote: shownName(remote), refs, removed: [...earlier.keys()] };
}

/** Where the copies of a remote's refs are kept. A URL is no valid part of a ref's name. */
export function fetchedFolder({ name }: Pick<Remote, 'name'>): string {
  return `${FETCHED}${/^\w[\w-]*$/.test(name) ? name : sha256(name).slice(0, 16)}/`;
}
