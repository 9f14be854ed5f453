import { UserError } from '../util/errors.ts';
import { readBlobs } from './blobs.ts';
import type { Repository } from './repository.ts';
import { askGit } from './run.ts';

/** The commits from which a merge, rebase, cherry-pick, revert or `stash pop` takes the sides of a conflict. */
const SIDES = ['MERGE_HEAD', 'REBASE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'refs/stash'].flatMap((name) => [
  name,
  `${name}^`,
]);

/**
 * Reads one stage of a file in the index, and finds a revision that has the same text. Stage 0 is what is staged, which
 * may be in no commit yet. Stages 1 to 3 are the base, our side and their side of a conflict.
 */
export async function readStage(
  repository: Repository,
  path: string,
  stage: number,
): Promise<{ bytes: Buffer; revision: string | undefined }> {
  const base = stage === 1 && (await askGit(repository.root, ['merge-base', 'HEAD', 'MERGE_HEAD']));
  const revisions = stage === 0 ? ['HEAD'] : [base || [], 'HEAD', SIDES].flat();
  const blobs = await readBlobs(
    repository,
    [`:${stage}`, ...revisions].map((revision) => `${revision}:${path}`),
  );
  const bytes = blobs.get(`:${stage}:${path}`) ?? blobs.get(`HEAD:${path}`);
  const revision = bytes && revisions.find((one) => blobs.get(`${one}:${path}`)?.equals(bytes));
  if (!bytes || (stage > 0 && !revision))
    throw new UserError(`this version of ${path} is neither staged nor in a commit under that name`, '');
  return { bytes, revision };
}
