import { existsSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { canonicalPath } from '../util/paths.ts';
import { textOrNull } from '../util/small-files.ts';

const MAX_TREES = 3;
const MAX_MENTIONS = 40;
/** A folder that the command enters, or a path that can lead out of where it starts. */
const MENTION =
  /(?:\b(?:cd|pushd)|\s-C)\s+(?:"([^"]+)"|'([^']+)'|([^\s;&|)]+))|(?<=^|[\s='"(>])((?:~|\.\.|[A-Za-z]:)?\/[^\s;&|)'"]+)/g;

/** The top of the working tree that `place` lies in, found without starting git. */
export function rootOf(place: string): string | null {
  for (let folder = canonicalPath(place); ; folder = posix.dirname(folder)) {
    if (existsSync(`${folder}/.git`)) return folder;
    if (!/.\/./.test(folder)) return null;
  }
}

/** The working trees that a command is likely to change: where it starts, and those that it mentions. */
export function rootsFor(command: string, cwd: string): string[] {
  const home = process.env.HOME ?? process.env.USERPROFILE ?? '~';
  const mentioned = [...command.matchAll(MENTION)]
    .map((match) => match.slice(1).find(Boolean) ?? '')
    // Homebrew and nvm keep their programs in git repositories.
    .filter((place) => !place.includes('/bin/'))
    .slice(0, MAX_MENTIONS)
    .map((place) => canonicalPath(place.startsWith('~') ? home + place.slice(1) : place, cwd));
  return [...new Set([cwd, ...mentioned].flatMap((place) => rootOf(place) ?? []))].slice(0, MAX_TREES);
}

export function branchOf(root: string): string | undefined {
  const pointer = /^gitdir: (.*)/.exec(textOrNull(`${root}/.git`) ?? '')?.[1];
  const head = textOrNull(resolve(root, pointer ?? '.git', 'HEAD'));
  return /^ref: refs\/heads\/(?!\.invalid)(.*)/.exec(head ?? '')?.[1];
}
