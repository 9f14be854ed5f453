// Where two committed versions differ never changes, so git is asked only once. The cache gets no line's text.
import type { DiffRange } from '../../diff/patience.ts';
import type { FileDelta } from '../../git/changes/deltas.ts';
import { diffRange, type Range, readPatches } from '../../git/changes/diff.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import { unique } from '../../util/collections.ts';
import { hashOf } from '../../util/hash.ts';
import { loadTraits } from '../path-traits.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { historyCache } from './cached-log.ts';

/** Where git's diff says that a file changed. `ranges` is null where git has no single patch of lines. */
export interface ChangedLines {
  path: string;
  oldPath: string;
  ranges: DiffRange[] | null;
}

/** Loads the changed lines of each of these changes, in their order. */
export function loadChangedLines(snapshot: RepoSnapshot, refs: readonly ChangeRef[]): Promise<ChangedLines[]> {
  return throughDiffCache(snapshot, ['lines', refs.map(identify)], () => readChangedLines(snapshot, refs));
}

/** Like `loadChangedLines`, for a caller that caches its own result. */
export async function readChangedLines(
  { repository }: RepoSnapshot,
  refs: readonly ChangeRef[],
): Promise<ChangedLines[]> {
  const patches = await readPatches(repository, refs);
  return refs.map(({ path, oldPath }, index) => ({ path, oldPath, ranges: patches[index]?.ranges ?? null }));
}

/** Loads the net change to each file from the start of a range to its end. */
export function loadRangeDiff(snapshot: RepoSnapshot, { base, end }: Range): Promise<(FileDelta & ChangedLines)[]> {
  return throughDiffCache(snapshot, ['range', base, end], async () =>
    (await diffRange(snapshot.repository, { base, end })).map(({ patch, ...delta }) => ({
      ...delta,
      ranges: patch?.ranges ?? null,
    })),
  );
}

/** Lists the fields that decide what a committed change's diff is. */
export function identify({ commit, path, oldPath, before, after, isMerge }: ChangeRef): unknown[] {
  return [commit, path, oldPath, before, after, isMerge];
}

/** Returns the cached result of `read`, unless git's settings for diffs or the files' attributes have changed since. */
export async function throughDiffCache<File extends Pick<ChangedLines, 'path' | 'oldPath'>>(
  snapshot: RepoSnapshot,
  question: unknown,
  read: () => Promise<File[]>,
): Promise<File[]> {
  const hashTraits = async (files: File[]): Promise<number> => {
    const paths = unique(files.flatMap(({ path, oldPath }) => [path, oldPath]));
    return hashOf(JSON.stringify(paths.map(await loadTraits(snapshot, paths))));
  };
  const cache = historyCache(snapshot);
  const key = [
    'git-log',
    'diffs',
    question,
    [...snapshot.config].filter(([name]) => name.startsWith('diff.')),
  ] as const;
  const cached = cache.get<{ files: File[]; traits: number }>(key);
  if (cached && cached.traits === (await hashTraits(cached.files))) return cached.files;
  const files = await read();
  if (files.length) cache.put(key, { files, traits: await hashTraits(files) });
  return files;
}
