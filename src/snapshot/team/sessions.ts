import { readBlobs } from '../../git/blobs.ts';
import { listFilesHolding } from '../../git/grep.ts';
import { type LoggedCommit, logPaths, maxAge } from '../../git/log.ts';
import { namesSession } from '../../model/agent.ts';
import { listTeamEdits } from '../../model/team.ts';
import { readTeamFile } from '../../sources/team/format.ts';
import { unique } from '../../util/collections.ts';
import { earliestCommitAfter } from '../../util/git-time.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { refsOf } from './evidence.ts';
import { LIMITS } from './publications.ts';

const EVERY_BRANCH = ['--branches', '--remotes', '-M'];

/**
 * Finds the commits, on any branch, in which shared evidence may name a session that starts with `spelled`. They
 * include rebased and squashed copies, so only their verdicts say which of them hold its lines.
 */
export async function findCommitsOfSession(snapshot: RepoSnapshot, spelled: string): Promise<LoggedCommit[]> {
  const { repository } = snapshot;
  const refs = await refsOf(snapshot);
  const start = spelled.replace(/\?$/, '');
  if (!refs || !repository.head || !/^[\w-]+$/.test(start)) return [];
  const [entries = [], notes = []] = await Promise.all(
    [refs.evidence, refs.notes].map((some) =>
      listFilesHolding(repository, unique(some.map(({ commit }) => commit)), start),
    ),
  );
  const pathIn = (name: string): string => name.slice(name.indexOf(':') + 1);
  const blobs = await readBlobs(repository, entries, LIMITS);
  const changes = entries.flatMap((name) => {
    const file = readTeamFile(blobs.get(name), pathIn(name));
    return (file?.changes ?? [])
      .filter((change) => listTeamEdits([change]).some(({ session }) => namesSession(start, session ?? '')))
      .map(({ authored }) => ({ path: file?.path ?? '', authored }));
  });
  const since = earliestCommitAfter(Math.min(...changes.map(({ authored }) => authored)));
  const paths = unique(changes.map(({ path }) => path));
  // A note's path is the id of its commit, which this clone may not have.
  const noted = unique(notes.map((name) => pathIn(name).replaceAll('/', ''))).filter((id) => /^[\da-f]{40,}$/.test(id));
  const found = await Promise.all([
    paths.length ? logPaths(repository, repository.head, paths, [...EVERY_BRANCH, maxAge(since)]) : [],
    ...noted.map((id) => logPaths(repository, id, [''], ['--no-walk', '--ignore-missing', '-M'])),
  ]);
  return found.flat();
}
