import { type LoggedCommit, logPaths } from '../../git/log.ts';
import { readCheckpointAuthors } from '../../git/remote/checkpoints.ts';
import { namesSession } from '../../model/agent.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { usesShared } from '../team/setting.ts';
import { checkpointRefsOf } from './locate.ts';

/** Each checkpoint becomes an argument of git, and a command line has a limited length. */
const MAX_CHECKPOINTS = 500;

/** Finds the commits, on any branch, that name a checkpoint of a session whose id starts with `spelled`. */
export async function findCheckpointedCommits(snapshot: RepoSnapshot, spelled: string): Promise<LoggedCommit[]> {
  const { repository, config } = snapshot;
  if (!repository.head || !usesShared(config)) return [];
  const { byId, branches } = await checkpointRefsOf(snapshot);
  const tips = [...branches, ...[...byId.values()].flat()];
  const all = tips.length ? await readCheckpointAuthors(repository, tips) : [];
  const start = spelled.replace(/\?$/, '');
  const ids = [...all].flatMap(([id, authors]) =>
    authors.some(({ session }) => namesSession(start, session ?? '')) ? id : [],
  );
  if (ids.length === 0) return [];
  const named = ids.slice(0, MAX_CHECKPOINTS).map((id) => `--grep=Entire-Checkpoint: ${id}`);
  return logPaths(repository, repository.head, [''], ['--branches', '--remotes', '-M', '--fixed-strings', ...named]);
}
