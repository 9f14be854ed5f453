import fs from 'node:fs';
import path from 'node:path';
import type { Repository } from '../git/repository.ts';
import { askGit } from '../git/run.ts';
import { findTracked } from '../git/working-tree/ignored.ts';
import { realPath } from '../util/fs.ts';
import { canonicalPath, pathWithin } from '../util/paths.ts';
import { AFTER_PUSH, type HookName } from './hook-blocks.ts';

export interface HookLocation {
  file: string;
  /** The file behind any symbolic links. */
  real: string;
  /** Husky runs its files through `sh`, so they need not be executable. */
  isHusky: boolean;
  /** The file could be committed. */
  isInWorkingTree: boolean;
  isTracked: boolean;
}

/** Finds the file to edit so that git runs something at this hook. */
export async function findHookLocation({ root, commonFolder }: Repository, name: HookName): Promise<HookLocation> {
  const folder = canonicalPath((await askGit(root, ['rev-parse', '--git-path', 'hooks'])) ?? '.git/hooks', root);
  // Husky writes `_` anew on every install, and its stubs there run the files one folder up.
  const isHuskyFolder = folder.endsWith('/.husky/_') || (folder.endsWith('/_') && fs.existsSync(`${folder}/husky.sh`));
  // Husky has no stub for the hook after a push, and leaves other files in `_` alone. Git ignores that folder.
  const isHusky = isHuskyFolder && name !== AFTER_PUSH;
  const file = `${isHusky ? path.posix.dirname(folder) : folder}/${name}`;
  const real = fs.existsSync(file) ? realPath(file) : file;
  const isIgnored = isHuskyFolder && !isHusky;
  const isInWorkingTree = !isIgnored && pathWithin(root, real) !== null && pathWithin(commonFolder, real) === null;
  const isTracked = isInWorkingTree && (await findTracked(root, [real])).size > 0;
  return { file, real, isHusky, isInWorkingTree, isTracked };
}
