import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { findEnclosingRepository } from '../util/enclosing-repository.ts';
import { canonicalPath } from '../util/paths.ts';
import { readTextOrNull } from '../util/small-files.ts';

const MAX_TREES = 3;
const MAX_SUBMODULES = 20;
const MAX_MENTIONS = 40;
/** This pattern finds a folder that the command enters, or a path that can lead out of where it starts. */
const MENTION =
  /(?:\b(?:cd|pushd)|\s-C)\s+(?:"([^"]+)"|'([^']+)'|([^\s;&|)]+))|(?<=^|[\s='"(>])((?:~|\.\.|[A-Za-z]:)?\/[^\s;&|)'"]+)/g;

/** Returns the top of the working tree that `place` lies in. A whole file system that is kept in git is no project. */
export function findRoot(place: string): string | null {
  return findEnclosingRepository(canonicalPath(place), ['/']);
}

/**
 * Returns the working trees that a command is likely to change: where it starts, those that it mentions, and their
 * submodules.
 */
export function findRootsToWatch(command: string, cwd: string): string[] {
  const home = process.env.HOME ?? process.env.USERPROFILE ?? '~';
  const mentioned = [...command.matchAll(MENTION)]
    .map((match) => match.slice(1).find(Boolean) ?? '')
    // Homebrew and nvm keep their programs in git repositories.
    .filter((place) => !place.includes('/bin/'))
    .slice(0, MAX_MENTIONS)
    .map((place) => canonicalPath(place.startsWith('~') ? home + place.slice(1) : place, cwd));
  const roots = new Set(
    [...new Set([cwd, ...mentioned].flatMap((place) => findRoot(place) ?? []))].slice(0, MAX_TREES),
  );
  const most = roots.size + MAX_SUBMODULES;
  // The loop also visits the roots that it adds, and so finds submodules of submodules.
  for (const root of roots) {
    for (const path of listSubmodules(root)) {
      const folder = canonicalPath(path, root);
      if (roots.size < most && folder.startsWith(`${root}/`) && existsSync(`${folder}/.git`)) roots.add(folder);
    }
  }
  return [...roots];
}

/** Returns the paths of the submodules from `root`, whether or not they are checked out. */
export function listSubmodules(root: string): string[] {
  const entries = (readTextOrNull(`${root}/.gitmodules`) ?? '').matchAll(/^\s*path\s*=\s*(.*\S)/gm);
  return [...entries].map(([, path = '']) => path);
}

export function readBranch(root: string): string | undefined {
  const pointer = /^gitdir: (.*)/.exec(readTextOrNull(`${root}/.git`) ?? '')?.[1];
  const head = readTextOrNull(resolve(root, pointer ?? '.git', 'HEAD'));
  return /^ref: refs\/heads\/(?!\.invalid)(.*)/.exec(head ?? '')?.[1];
}
