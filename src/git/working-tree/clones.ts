import { findRepository, type Repository } from '../repository.ts';
import { askGit } from '../run.ts';

/** Whether the repository at `folder` is a clone of this one. Null when their histories do not settle it. */
export async function isClone(repository: Repository, folder: string): Promise<boolean | null> {
  const other = await findRepository(folder, true).catch(() => null);
  if (!other) return null;
  if (!other.head || !repository.head) return false;
  const has = async (where: Repository, commit: string): Promise<boolean> =>
    (await askGit(where.root, ['cat-file', '-e', `${commit}^{commit}`], {
      detached: where === other,
      isProbe: true,
    })) !== null;
  if ((await has(repository, other.head)) || (await has(other, repository.head))) return true;
  if (other.shallow || repository.shallow) return null;
  // Both have moved on. Projects made from one template share a first commit too, so that alone proves nothing.
  const first = await askGit(other.root, ['rev-list', '--max-parents=0', '-1', other.head], { detached: true });
  return first && (await has(repository, first)) ? null : false;
}

/** When the oldest commit of the repository at `folder` was made. Infinite when it has none. */
export async function historyStart(folder: string): Promise<number> {
  const output = await askGit(folder, ['rev-list', '--max-parents=0', '--timestamp', 'HEAD', '--'], { detached: true });
  return Math.min(...(output?.match(/^\d+/gm) ?? []).map((seconds) => 1000 * Number(seconds)));
}
