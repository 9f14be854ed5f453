import { matchTrail } from '../../attribution/team/trail.ts';
import { refOfDelta } from '../../git/changes/change-refs.ts';
import { logPathsSince, readCommits } from '../../git/log.ts';
import type { Repository } from '../../git/repository.ts';
import { type ChangeRef, keyOf } from '../../model/change-ref.ts';
import { listTeamEdits, NO_MATCHES, type TeamChange, type TeamEdit, type TeamMatches } from '../../model/team.ts';
import type { Commit } from '../../model/verdict.ts';
import { makeFingerprinter } from '../../sources/team/fingerprint.ts';
import { chunks, groupBy, unique } from '../../util/collections.ts';
import { diffChanges } from '../history/diffs.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import type { Publication } from './publications.ts';

interface CommitFile {
  commit: Commit;
  ref: ChangeRef;
}

/** One file, with what was published about it and the commits that may hold it. */
interface Trail {
  names: string[];
  published: TeamChange[];
  /** The publisher's commits that touch it, ancestors first. */
  steps: CommitFile[];
}

/** Bounds the length of git's command line. */
const TIPS_AT_ONCE = 500;
/** Bounds how much text is in memory at once. */
const FILES_AT_ONCE = 50;

/**
 * Matches by content those of `refs` whose commit was not itself published: squashes and rebases, or later work.
 * The result is by `keyOf`.
 */
export async function matchRewrites(
  snapshot: RepoSnapshot,
  publication: Publication,
  refs: readonly ChangeRef[],
  commits: ReadonlyMap<string, Commit>,
): Promise<Map<string, TeamMatches<TeamEdit>>> {
  const { repository } = snapshot;
  const isPublished = (commit: string | null, path: string): boolean =>
    publication.changesAt(path).some((change) => change.commit === commit);
  const open = refs.filter((ref) => !isPublished(ref.commit, ref.path));
  const tips = new Set<string>();
  const trails = [...groupBy(open, (ref) => ref.path)].flatMap(([path, group]): Trail[] => {
    const names = unique([path, ...group.map((ref) => ref.oldPath)]);
    const published = publication.changesBehind(names);
    const first = published.find((change) => listTeamEdits([change]).length)?.authored ?? Number.POSITIVE_INFINITY;
    const late = group.flatMap((ref) => commits.get(ref.commit ?? '') ?? []).filter((one) => one.committed >= first);
    for (const { id } of late) tips.add(id);
    return late.length ? [{ names, published, steps: [] }] : [];
  });
  const matches = new Map<string, TeamMatches<TeamEdit>>();
  if (trails.length === 0) return matches;

  const since = trails.reduce((time, trail) => Math.min(time, trail.published[0]?.authored ?? time), Date.now());
  const paths = trails.flatMap((trail) => [...trail.names, ...trail.published.flatMap((change) => change.from ?? [])]);
  const { steps, descends } = await readHistory(repository, publication, [...tips], paths, since);
  for (const trail of trails) {
    const isOnTrail = ({ commit, ref }: CommitFile): boolean =>
      trail.names.includes(ref.path) && commit.committed >= (trail.published[0]?.authored ?? 0);
    trail.steps = steps.filter(isOnTrail);
  }
  const fingerprint = makeFingerprinter();
  for (const batch of chunks(trails, FILES_AT_ONCE)) {
    const unpublished = unique(batch.flatMap((trail) => trail.steps)).filter(
      ({ commit, ref }) => !isPublished(commit.id, ref.path),
    );
    const diffs = new Map(
      (
        await diffChanges(
          snapshot,
          unpublished.map(({ ref }) => ref),
        )
      ).map((diff) => [diff.ref, diff]),
    );
    for (const { names, published, steps } of batch) {
      const [path = ''] = names;
      const changes = steps.flatMap(({ commit, ref }) => {
        const diff = diffs.get(ref);
        return diff ? { ...diff, commit } : [];
      });
      const edits = matchTrail(path, published, changes, descends, fingerprint);
      for (const [index, { commit, ref }] of changes.entries())
        if (ref.path === path) matches.set(keyOf({ commit: commit.id, path }), edits[index] ?? NO_MATCHES);
    }
  }
  return matches;
}

interface History {
  /** Ancestors first. */
  steps: CommitFile[];
  descends: (commit: string, ancestor: string) => boolean;
}

/** Reads the publisher's changes to the files with these names. */
export async function readHistory(
  repository: Repository,
  publication: Publication,
  tips: string[],
  names: string[],
  since: number,
): Promise<History> {
  // A former name comes from the ref, and git would refuse one that leaves the repository.
  const paths = unique(names).filter((name) => !/\0|^[\\/]|^\w:|(?:^|[\\/])\.\.(?:[\\/]|$)/.test(name) && name);
  const logs = await Promise.all(
    chunks(tips, TIPS_AT_ONCE).map((some) => logPathsSince(repository, some, paths, since)),
  );
  const lines = new Map<string, { own: bigint; ancestors: bigint }>();
  const theirs: string[] = [];
  for (const commit of logs.flatMap((log) => log.reverse())) {
    if (lines.has(commit.id)) continue;
    let ancestors = 0n;
    for (const parent of commit.parents.flatMap((id) => lines.get(id) ?? []))
      ancestors |= parent.own | parent.ancestors;
    lines.set(commit.id, { own: 1n << BigInt(lines.size), ancestors });
    if (publication.writerOf(commit)) theirs.push(commit.id);
  }
  // The commits are read again, because the log by path shows neither renames nor their real parents.
  const commits = await readCommits(repository, theirs, { withFiles: true });
  const wanted = new Set(paths);
  return {
    steps: commits.flatMap((commit) =>
      commit.files
        .filter((delta) => wanted.has(delta.path))
        .map((delta) => ({ commit, ref: refOfDelta(commit.id, delta) })),
    ),
    descends: (commit, ancestor) => Boolean((lines.get(commit)?.ancestors ?? 0n) & (lines.get(ancestor)?.own ?? 0n)),
  };
}
