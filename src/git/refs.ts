import { readTextOrNull } from '../util/small-files.ts';
import type { Repository } from './repository.ts';
import { askGit } from './run.ts';

/**
 * Lists the commits that the local branches are at. A damaged branch is left out, since it would not stop `git blame`
 * either.
 */
export async function listBranchTips({ root }: Repository): Promise<string[]> {
  const args = ['rev-list', '--no-walk', '--ignore-missing', '--branches'];
  return (await askGit(root, args, { isProbe: true }))?.match(/.+/g) ?? [];
}

/** The commits at which a shallow clone's history is cut off. */
export function readBoundary({ shallow, commonFolder }: Repository): string[] {
  return shallow ? (readTextOrNull(`${commonFolder}/shallow`)?.match(/^[0-9a-f]+$/gm) ?? []) : [];
}

/**
 * Lists the commits of all stashes. A stash has a commit for the working tree, one for the index, and maybe one for
 * untracked files.
 */
export async function listStashCommits({ root }: Repository): Promise<string[]> {
  const listed = await askGit(root, [
    'log',
    '--walk-reflogs',
    '--no-show-signature',
    '--format=%H %P',
    'refs/stash',
    '--',
  ]);
  // The first parent is the commit that the stash was made on.
  return listed?.split('\n').flatMap((row) => row.split(' ').toSpliced(1, 1).filter(Boolean)) ?? [];
}
