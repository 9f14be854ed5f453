import { unique } from '../../util/collections.ts';
import { canonicalPath } from '../../util/paths.ts';
import type { Repository } from '../repository.ts';
import { askGit } from '../run.ts';

/** The top of every checkout that git knows of, this one first. */
export async function listWorktrees({ root, bare, commonFolder }: Repository): Promise<string[]> {
  const output = (await askGit(root, ['worktree', 'list', '--porcelain'], { isProbe: true })) ?? '';
  const listed = [...output.matchAll(/^worktree (.*?)\n(?:HEAD \w+|bare)$/gms)].map(([, top = '']) =>
    canonicalPath(top),
  );
  // Where the git folder lies apart, as a submodule's does, git lists that folder in place of the main checkout.
  return unique([...(bare ? [] : [root]), ...listed.filter((top) => top !== commonFolder)]);
}
