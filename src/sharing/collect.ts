import { toolsNamedBy } from '../attribution/trailers.ts';
import type { CacheKey } from '../cache/cache.ts';
import { isSensitivePath, redact } from '../gate/secrets.ts';
import { refsOfCommits } from '../git/changes/change-refs.ts';
import { type LoggedCommit, readCommits } from '../git/log.ts';
import { listCommits } from '../git/plumbing.ts';
import { type ChangeRef, keyOf } from '../model/change-ref.ts';
import { type Period, type TeamChange, type TeamTrailer, withEdits } from '../model/team.ts';
import { loadChanges } from '../pipeline/load-changes.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import { findSubstitutions } from '../snapshot/evidence/substitutions.ts';
import { loadTraits } from '../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { throughRecord } from '../snapshot/stamps/through-record.ts';
import { withoutTeamEvidence } from '../snapshot/team/evidence.ts';
import { writersOf } from '../snapshot/team/writers.ts';
import { earliestEditAfter } from '../store/edits.ts';
import { earliestEventAfter } from '../store/sharing.ts';
import { chunks, unique } from '../util/collections.ts';
import { describeChange, makeLineFingerprinter } from './describe.ts';
import { describeTrailers } from './trailers.ts';

export interface Scope {
  /** Only commits behind these tips are looked at. */
  tips: string[];
  /**
   * The commits that an earlier push dealt with. `lastEdit` and `lastEvent` were the store's newest rows at that push.
   */
  done: ReadonlySet<string>;
  lastEdit: number;
  lastEvent: number;
  /** The paths that are published already. */
  paths: Iterable<string>;
  /** After this time, older commits are left for the next push. */
  deadline: number;
  isDryRun: boolean;
}

export interface Collected {
  /** The changes, oldest first. */
  changes: { path: string; change: TeamChange }[];
  trailers: TeamTrailer[];
  /** The period that the commits in `done` span. */
  period: Period | null;
  /** The user's commits that need no second look until the store changes. */
  done: string[];
  /** How many commits were left for the next push because time ran out. */
  postponed: number;
}

const COMMITS_AT_ONCE = 300;
const COMMITS_AT_ONCE_IN_A_HURRY = 25;

/** Collects what the user's commits did to the files that their agents have worked on. */
export async function collectChanges(withShared: RepoSnapshot, scope: Scope): Promise<Collected> {
  const snapshot = withoutTeamEvidence(withShared);
  const { repository, store } = snapshot;
  const evidenceAfter = (edit: number, event: number): number =>
    Math.min(earliestEditAfter(store, edit), earliestEventAfter(store, event)) - 1000;
  const since = evidenceAfter(0, 0);
  const ids = Number.isFinite(since) ? await listCommits(repository, scope.tips, since) : [];
  const own = (await readCommits(repository, ids)).filter(
    // Where a shallow clone's history is cut off, a commit seems to add every file.
    (commit) => writersOf(commit).some(snapshot.isUser) && (commit.parents.length > 0 || !repository.shallow),
  );
  const newEvidence = evidenceAfter(scope.lastEdit, scope.lastEvent);
  const pending = own.filter(({ id, committed }) => !scope.done.has(id) || committed >= newEvidence);
  const left = new Set(pending.map(({ id }) => id));

  const followed = new Set(scope.paths);
  const batches: Collected['changes'][] = [];
  const trailers: TeamTrailer[] = [];
  for (const batch of chunks(
    [...left],
    Number.isFinite(scope.deadline) ? COMMITS_AT_ONCE_IN_A_HURRY : COMMITS_AT_ONCE,
  )) {
    if (batches.length && Date.now() > scope.deadline) break;
    const commits = (await readCommits(repository, batch, { withFiles: true })).reverse();
    // A dry run caches its result for the real push that follows. A real push caches nothing, because the next push
    // skips the same commits.
    const record = { key: ['query', 'push', repository.root, batches.length] as const, saves: scope.isDryRun };
    const described = await describeCommits(snapshot, commits, followed, record);
    batches.unshift(described.changes);
    trailers.push(...described.trailers);
    for (const id of batch) left.delete(id);
  }
  const done = own.filter(({ id }) => !left.has(id));
  const period = periodOf(done.map(({ authored }) => Math.max(0, authored)));
  return { changes: batches.flat(), trailers, period, done: done.map(({ id }) => id), postponed: left.size };
}

async function describeCommits(
  snapshot: RepoSnapshot,
  commits: LoggedCommit[],
  followed: Set<string>,
  record: { key: CacheKey; saves: boolean },
): Promise<Pick<Collected, 'changes' | 'trailers'>> {
  const paths = unique(commits.flatMap((commit) => commit.files.flatMap(({ path, oldPath }) => [path, oldPath])));
  const traits = await loadTraits(snapshot, paths);
  // Teammates find evidence by its path, so a redacted path would be of no use to them.
  const withheld = new Set(
    paths.filter(
      (path) =>
        isSensitivePath(`${snapshot.repository.root}/${path}`) || redact(path) !== path || traits(path).hasFilter,
    ),
  );
  const isWithheld = ({ path, oldPath }: ChangeRef): boolean => withheld.has(path) || withheld.has(oldPath);
  const published = await selectChangesToPublish(snapshot, commits, followed, isWithheld);
  const keys = new Set(published.map(keyOf));
  const question = [commits.map(({ id }) => id), [...keys], paths.map(traits), [...withheld]];
  const { changes, trailers } = await throughRecord(snapshot, { ...record, question }, async (inputs) => {
    const named = commits.filter((commit) => toolsNamedBy(commit).length > 0);
    const others = refsOfCommits(named).filter((ref) => !keys.has(keyOf(ref)) && !isWithheld(ref));
    const diffs = await loadChanges(snapshot, { changes: published, inputs });
    const rest = await loadChanges(snapshot, { changes: others, lines: 'none', inputs });
    const fingerprinter = makeLineFingerprinter();
    return {
      changes: diffs.map((diff) => ({ path: diff.ref.path, ...describeChange(diff, fingerprinter) })),
      trailers: describeTrailers(named, [...diffs, ...rest]).map((one) => ({ ...one, stands: [...one.stands] })),
    };
  });
  return {
    changes: changes.map(({ path, change, edits }) => ({ path, change: withEdits(change, (index) => edits[index]) })),
    trailers: trailers.map((one) => ({ ...one, stands: new Map(one.stands) })),
  };
}

export function periodOf(times: readonly number[]): Period | null {
  return times.length
    ? { from: times.reduce((a, b) => Math.min(a, b)), to: times.reduce((a, b) => Math.max(a, b)) }
    : null;
}

/**
 * Selects the changes to files that an agent has worked on, and adds their paths to `followed`, so that renames are
 * followed too.
 */
async function selectChangesToPublish(
  snapshot: RepoSnapshot,
  commits: LoggedCommit[],
  followed: Set<string>,
  isWithheld: (ref: ChangeRef) => boolean,
): Promise<ChangeRef[]> {
  const isFollowed = async (path: string): Promise<boolean> =>
    followed.has(path) ||
    findSubstitutions(snapshot, path).length > 0 ||
    (await findCandidates(snapshot, [path])).length > 0;
  const files: ChangeRef[] = [];
  for (const commit of commits) {
    let deletesFollowed = false;
    for (const { status, path } of commit.files) deletesFollowed ||= status === 'deleted' && (await isFollowed(path));
    for (const ref of refsOfCommits([commit])) {
      if (!(ref.after || ref.before) || isWithheld(ref)) continue;
      // Git misses a rename when the file has also changed much, so any file added beside a followed file's deletion is
      // followed too.
      const mayBeRenamed = deletesFollowed && ref.status === 'added';
      if (!mayBeRenamed && !(await isFollowed(ref.path)) && !(await isFollowed(ref.oldPath))) continue;
      followed.add(ref.path);
      files.push(ref);
    }
  }
  return files;
}
