import fs from 'node:fs';
import path from 'node:path';
import { queryKey } from '../../cache/keys.ts';
import { editedPathsNamed, editedPathsUnder } from '../../store/edits.ts';
import { entry, unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { baseName, canonicalPath, pathWithin } from '../../util/paths.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { filesAtHead, isCheckout, knownCheckouts } from './checkouts.ts';

/** A path as the evidence spells it, and the checkout that it lies in. */
export interface RecordedPath {
  path: string;
  root: string;
}

/** Every spelling in the store of the file that this repository calls `name`. */
export async function recordedPathsOf(snapshot: RepoSnapshot, name: string): Promise<RecordedPath[]> {
  const found = await Promise.all(
    (spellingsOf(snapshot, baseName(name)).get(name) ?? []).map(async (recorded) => {
      const isOurs = snapshot.worktrees.includes(recorded.root) || (await isCheckout(snapshot, recorded.root, name));
      return isOurs ? [recorded] : [];
    }),
  );
  return found.flat();
}

/** Every folder in the evidence that is or was a checkout of this repository, this one first. */
export const checkoutRoots = perSnapshot((snapshot) =>
  snapshot.cache.through(queryKey(snapshot, 'checkouts', knownCheckouts(snapshot)), () => findRoots(snapshot)),
);

async function findRoots(snapshot: RepoSnapshot): Promise<string[]> {
  const files = await filesAtHead(snapshot);
  const suspects = new Map<string, string>();
  for (const recorded of [...editedPathsUnder(snapshot.store, '/'), ...windowsPaths(snapshot)]) {
    for (const [root, name] of splits(recorded))
      if (files.has(name) && !snapshot.worktrees.includes(root)) suspects.set(root, name);
  }
  const checked = await Promise.all(
    [...suspects].map(async ([root, name]) => ((await isCheckout(snapshot, root, name)) ? [root] : [])),
  );
  return unique([...snapshot.worktrees, ...checked.flat()]);
}

/** The path with the links in its folders resolved, as far as those exist here. */
export function resolveFolders(file: string): string {
  const folder = path.posix.dirname(file);
  if (folder === file || folder === '.') return file;
  let real = folder;
  try {
    real = statIfThere(folder) ? canonicalPath(fs.realpathSync.native(folder)) : resolveFolders(folder);
  } catch {
    // A link that leads nowhere stays as it is.
  }
  return `${real === '/' ? '' : real}/${baseName(file)}`;
}

/** For one base name: each name in a repository that an edited path could stand for. */
const spellingsOf = perSnapshot(({ store, worktrees }, base: string) => {
  const spellings = new Map<string, RecordedPath[]>();
  for (const recorded of editedPathsNamed(store, base)) {
    const real = resolveFolders(recorded);
    const isHere = worktrees.some((root) => pathWithin(root, real));
    for (const [root, name] of splits(isHere ? real : recorded))
      entry(spellings, name, () => []).push({ path: recorded, root });
  }
  return spellings;
});

/** Each way to cut a path into a root and a name below it. */
function splits(file: string): [root: string, name: string][] {
  const cuts: [string, string][] = [];
  for (let slash = file.indexOf('/', 1); slash > 0; slash = file.indexOf('/', slash + 1)) {
    cuts.push([file.slice(0, slash), file.slice(slash + 1)]);
  }
  return cuts;
}

function windowsPaths({ store }: RepoSnapshot): string[] {
  return [...'abcdefghijklmnopqrstuvwxyz'].flatMap((drive) => editedPathsUnder(store, `${drive}:`));
}
