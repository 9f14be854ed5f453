import { type DiffRange, findDiffRanges, matchSequences, UNMATCHED } from '../../diff/patience.ts';
import { readBlobs } from '../../git/blobs.ts';
import { readPatches } from '../../git/changes/diff.ts';
import type { Repository } from '../../git/repository.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import { findConsecutiveRuns, getOrInsert } from '../../util/collections.ts';
import { decodeText, splitLines } from '../../util/text.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { loadChangedLines } from './cached-diffs.ts';

/** The lines on both sides of a change to a file, and where they differ. */
export interface ChangeDiff {
  ref: ChangeRef;
  /** A binary file, a submodule, and a file whose text a filter hides have no lines. */
  binary: boolean;
  before: string[];
  after: string[];
  /** For a merge: only the lines that no parent has, and no removed ones. */
  ranges: DiffRange[];
  /** The indexes of the lines in those ranges, ascending. */
  added: number[];
  removed: number[];
}

/** Returns one diff for each of the refs, in their order. `findChanged` gives git's changed lines for the refs. */
export async function diffChanges(
  snapshot: RepoSnapshot,
  refs: readonly ChangeRef[],
  filtered: ReadonlySet<string> = new Set(),
  findChanged = loadChangedLines,
): Promise<ChangeDiff[]> {
  const names = refs.flatMap((ref) => [ref.before ?? [], ref.after ?? [], ref.otherSides ?? []].flat());
  const [blobs, gits] = await Promise.all([readBlobs(snapshot.repository, names), findChanged(snapshot, refs)]);
  const texts = new Map<string, string[] | null>();
  const readLines = (name: string | null): string[] | null =>
    getOrInsert(texts, name ?? '', () => decodeLines(blobs.get(name ?? '')));
  return refs.map((ref, index) => {
    const { uncommitted } = ref;
    const [before, after] = [
      readLines(ref.before),
      uncommitted ? splitLines(uncommitted.text ?? '') : readLines(ref.after),
    ];
    if (filtered.has(ref.path) || !after || !(uncommitted || ref.after || (ref.before && before)))
      return withoutLines(ref, true);
    const parents = [before, ...(ref.otherSides ?? []).map(readLines)].map((lines) => lines ?? []);
    return compareLines(
      ref,
      before ?? [],
      after,
      ref.isMerge ? findLinesNewToAll(parents, after) : gits[index]?.ranges,
    );
  });
}

/** Reads no file whole, so `after` has only the added lines, in which each character is a byte. A merge adds none. */
export async function diffAddedLines(repository: Repository, refs: readonly ChangeRef[]): Promise<ChangeDiff[]> {
  return (await readPatches(repository, refs)).map((patch, at) => {
    const diff = describeDiff(refs[at] as ChangeRef, [], [], patch?.ranges ?? []);
    return { ...diff, after: placeRows(patch?.added, diff.added), removed: [] };
  });
}

/** Puts the rows of one side of a patch at their indexes in a list that has no other lines. */
export function placeRows(rows: readonly string[] | undefined, indexes: readonly number[]): string[] {
  const lines: string[] = [];
  for (const [row, index] of indexes.entries()) lines[index] = rows?.[row] ?? '';
  return lines;
}

export function withoutLines(ref: ChangeRef, binary = false): ChangeDiff {
  return { ...describeDiff(ref, [], [], []), binary };
}

/** Returns null for a binary file. */
export function decodeLines(bytes: Buffer | null | undefined): string[] | null {
  const text = bytes ? decodeText(bytes) : '';
  return text === null ? null : splitLines(text);
}

/**
 * Uses git's ranges if they fit the texts, and otherwise compares the lines itself. Git gives no ranges for a file that
 * it takes to be binary, such as one in UTF-16.
 */
export function compareLines(
  ref: ChangeRef,
  before: string[],
  after: string[],
  gits: DiffRange[] | null | undefined,
): ChangeDiff {
  const fits = gits?.every(([, oldEnd, , newEnd]) => oldEnd <= before.length && newEnd <= after.length);
  return describeDiff(
    ref,
    before,
    after,
    gits && fits ? gits : findDiffRanges(matchSequences(before, after), before.length),
  );
}

export function describeDiff(ref: ChangeRef, before: string[], after: string[], ranges: DiffRange[]): ChangeDiff {
  const added = ranges.flatMap(([, , start, end]) => indexesBetween(start, end));
  const removed = ranges.flatMap(([start, end]) => indexesBetween(start, end));
  return { ref, binary: false, before, after, ranges, added, removed };
}

export function indexesBetween(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}

function findLinesNewToAll(parents: string[][], after: string[]): DiffRange[] {
  const matches = parents.map((parent) => matchSequences(parent, after));
  const added = [...after.keys()].filter((index) => matches.every((match) => match[index] === UNMATCHED));
  return findConsecutiveRuns(added).map((run) => [0, 0, run[0], run[0] + run.length]);
}
