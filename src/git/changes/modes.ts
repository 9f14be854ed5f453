import { limitTo } from '../quoting.ts';
import type { Repository } from '../repository.ts';
import { askGit } from '../run.ts';

/** A file's mode in a commit, as git writes it: 100644, 100755 or 120000. Null when it is not there. */
export async function readMode({ root }: Repository, revision: string, path: string): Promise<string | null> {
  return (await askGit(root, ['ls-tree', '--full-tree', revision, ...limitTo([path])]))?.slice(0, 6) || null;
}
