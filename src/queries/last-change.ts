import { logPaths } from '../git/log.ts';
import type { Repository } from '../git/repository.ts';
import { type ChangeRef, refOfDelta } from './changes.ts';

/** Up to this many files, a short log for each is quicker than a whole one for all. */
const FEW = 8;

/** The latest commit behind `tip` that changed each of the files. */
export async function findLastCommits(
  repository: Repository,
  tip: string | null,
  names: readonly string[],
): Promise<Map<string, ChangeRef>> {
  const last = new Map<string, ChangeRef>();
  if (!tip || names.length === 0) return last;
  const logs = await Promise.all(
    names.length <= FEW
      ? names.map((name) => logPaths(repository, tip, [name], ['--no-renames', '-1']))
      : [logPaths(repository, tip, [...names], ['--no-renames', '--date-order'])],
  );
  for (const commit of logs.flat()) {
    for (const file of commit.files) if (!last.has(file.path)) last.set(file.path, refOfDelta(commit.id, file));
  }
  return last;
}
