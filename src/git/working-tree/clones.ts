import { findRepository, type Repository } from '../repository.ts';
import { askGit } from '../run.ts';

/** How another repository relates to this one. It is `unknown` when their histories do not settle that. */
export type Relation = 'clone' | 'other' | 'unknown';

export async function findRelation(repository: Repository, folder: string): Promise<Relation> {
  const other = await findRepository(folder, true).catch(() => null);
  if (!other) return 'unknown';
  if (!other.head || !repository.head) return 'other';
  const has = async (where: Repository, commit: string): Promise<boolean> =>
    (await askGit(where.root, ['cat-file', '-e', `${commit}^{commit}`], {
      detached: where === other,
      isProbe: true,
    })) !== null;
  if ((await has(repository, other.head)) || (await has(other, repository.head))) return 'clone';
  if (other.shallow || repository.shallow) return 'unknown';
  // Neither repository has the other's HEAD. A shared first commit does not prove a clone, because projects made from
  // one template share it too.
  const first = await askGit(other.root, ['rev-list', '--max-parents=0', '-1', other.head], { detached: true });
  return first && (await has(repository, first)) ? 'unknown' : 'other';
}

/** When the oldest commit of the repository at `folder` was made. Infinite when it has none. */
export async function findHistoryStart(folder: string): Promise<number> {
  const output = await askGit(folder, ['rev-list', '--max-parents=0', '--timestamp', 'HEAD', '--'], { detached: true });
  return Math.min(...(output?.match(/^\d+/gm) ?? []).map((seconds) => 1000 * Number(seconds)));
}
