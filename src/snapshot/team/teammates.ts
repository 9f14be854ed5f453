import { matchOwnCommit } from '../../attribution/team/match.ts';
import { toolsNamedBy } from '../../attribution/trailers.ts';
import { refOfDelta } from '../../git/changes/change-refs.ts';
import { readCommits } from '../../git/log.ts';
import { publisherId, type TeamRef } from '../../git/remote/team-refs.ts';
import { agentById } from '../../model/agent.ts';
import { type ChangeRef, keyOf } from '../../model/change-ref.ts';
import { CLAUDE_CODE } from '../../model/event.ts';
import {
  hasMatches,
  NO_MATCHES,
  type TeamEdit,
  type TeamEvidence,
  type TeamMatch,
  type TeamMatches,
} from '../../model/team.ts';
import type { Commit, Person } from '../../model/verdict.ts';
import { makeFingerprinter } from '../../sources/team/fingerprint.ts';
import { machineId } from '../../store/sharing.ts';
import { getOrInsert } from '../../util/collections.ts';
import { splitLines } from '../../util/text.ts';
import { followMailmap, perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { Publication, readManifests, refIdOf } from './publications.ts';
import { matchRewrites } from './rewrites.ts';
import { loadTrailers } from './trailers.ts';

const publicationsOf = perSnapshot(() => new Map<readonly TeamRef[], Promise<Publication[]>>());

/** Loads what each of the refs says about these changes of these commits. */
export async function loadTeammates(
  snapshot: RepoSnapshot,
  refs: readonly TeamRef[],
  commits: readonly Commit[],
  changes: readonly ChangeRef[],
): Promise<TeamEvidence[]> {
  const publications = await getOrInsert(publicationsOf(snapshot), refs, () => openPublications(snapshot, refs));
  const loaded = publications.map(async (publication) => {
    const { since, covers } = publication.manifest;
    const first = Math.min(since, covers?.from ?? since);
    const theirs = commits.filter((commit) => commit.committed >= first && publication.writerOf(commit));
    return theirs.length ? [await loadPublication(snapshot, publication, theirs, changes)] : [];
  });
  return (await Promise.all(loaded)).flat();
}

async function openPublications(snapshot: RepoSnapshot, refs: readonly TeamRef[]): Promise<Publication[]> {
  const { repository, store, user } = snapshot;
  const machine = machineId(store);
  // The store knows all that its own ref does, and the ref would bring back what was forgotten since.
  const others = refs.filter((ref) => !machine || publisherId(ref) !== refIdOf(user, machine));
  const distinct = [...new Map(others.map((ref) => [ref.commit, ref])).values()];
  const manifests = await readManifests(repository, distinct);
  const publications = distinct.flatMap(({ commit }, index) => {
    const manifest = manifests[index];
    return typeof manifest === 'object' ? new Publication(repository, commit, manifest) : [];
  });
  const publishers = await followMailmap(
    snapshot,
    publications.map(({ manifest }) => manifest.publisher),
  );
  for (const [index, person] of publishers.entries()) publications[index]?.addIdentity(person);
  return publications;
}

async function loadPublication(
  snapshot: RepoSnapshot,
  publication: Publication,
  commits: Commit[],
  changes: readonly ChangeRef[],
): Promise<TeamEvidence> {
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const published = new Set(publication.manifest.commits);
  const undecided = commits.filter((commit) => toolsNamedBy(commit).length && !publication.trailerOf(commit));
  // Any file of a commit can show that it holds published work.
  const wanting = undecided.filter(({ id }) => !published.has(id));
  const whole = await readCommits(
    snapshot.repository,
    wanting.map(({ id }) => id),
    { withFiles: true },
  );
  const refs = [
    ...changes.filter((ref) => byId.has(ref.commit ?? '')),
    ...whole.flatMap(({ id, files }) => files.map((file) => refOfDelta(id, file))),
  ];
  await publication.load(refs.flatMap((ref) => [ref.path, ref.oldPath]));
  const rewrites = await matchRewrites(snapshot, publication, refs, byId);
  const rewritten = new Set(
    refs.filter((ref) => hasMatches(rewrites.get(keyOf(ref)) ?? NO_MATCHES)).map((ref) => ref.commit),
  );
  const squashes = undecided.filter(({ id }) => published.has(id) || rewritten.has(id));
  const clears = await loadTrailers(
    snapshot.repository,
    publication,
    new Map(squashes.map((one) => [one.id, one])),
    changes,
  );

  const fingerprint = makeFingerprinter();
  return {
    matchesIn({ commit, path, before, after }) {
      const by = byId.has(commit.id) && publication.writerOf(commit);
      if (!by) return NO_MATCHES;
      const own = publication.changesAt(path).find((change) => change.commit === commit.id);
      const edits = own
        ? matchOwnCommit(own, splitLines(before), splitLines(after), fingerprint)
        : rewrites.get(keyOf({ commit: commit.id, path }));
      return edits ? asMatches(edits, by) : NO_MATCHES;
    },
    coversAuthor: (commit) => publication.covers(commit),
    clears: (commit, path, agent) => byId.has(commit.id) && clears(commit, path, agent),
  };
}

function asMatches({ added, removed, last }: TeamMatches<TeamEdit>, by: Person): TeamMatches {
  const matches = new Map<TeamEdit, TeamMatch>();
  const matchOf = (edit: TeamEdit): TeamMatch =>
    getOrInsert(matches, edit, () => {
      const { prompt, agent, ...facts } = edit;
      return { ...facts, tool: agent === CLAUDE_CODE ? null : agentById(agent).name, shared: { by, prompt } };
    });
  const byLine = (edits: ReadonlyMap<number, TeamEdit>): Map<number, TeamMatch> =>
    new Map([...edits].map(([index, edit]) => [index, matchOf(edit)]));
  return { added: byLine(added), removed: byLine(removed), last: last && matchOf(last) };
}
