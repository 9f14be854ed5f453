import fs from 'node:fs';
import { splitAtNul } from '../quoting.ts';
import type { Repository } from '../repository.ts';
import { git } from '../run.ts';

/** In `git status`: a submodule with modified or untracked files. */
const DIRTY = /^1 .. S.(?:M.|.U)(?: \S+){5} (.*)/s;

/** The submodules that have uncommitted changes of their own. */
export async function listDirtySubmodules({ root }: Repository): Promise<string[]> {
  if (!fs.existsSync(`${root}/.gitmodules`)) return [];
  const status = ['status', '--porcelain=v2', '-z', '--no-renames', '--untracked-files=normal'];
  return splitAtNul(await git(root, ['--no-optional-locks', ...status])).flatMap((row) => DIRTY.exec(row)?.[1] ?? []);
}
