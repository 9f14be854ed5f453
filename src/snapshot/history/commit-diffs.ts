import { type DiffRange, diffRangesOf, matchSequences, UNMATCHED } from '../../diff/patience.ts';
import { readTexts } from '../../git/blobs.ts';
import type { FileDelta } from '../../git/changes/deltas.ts';
import { findDiffRanges } from '../../git/changes/hunks.ts';
import type { Repository } from '../../git/repository.ts';
import type { Commit } from '../../model/verdict.ts';
import { splitLines } from '../../util/text.ts';

export interface CommitFile {
  commit: Commit;
  delta: FileDelta;
}

/** The lines on both sides of a commit's change to a file, and where they differ. A binary file has none. */
export interface CommitDiff extends CommitFile {
  before: string[];
  after: string[];
  /** For a merge: only the lines that no parent has, and no removed ones. */
  ranges: DiffRange[];
}

/** One diff for each of `files`, in their order. */
export async function diffCommitFiles(repository: Repository, files: readonly CommitFile[]): Promise<CommitDiff[]> {
  const otherSides = ({ commit, delta }: CommitFile): string[] =>
    delta.isCombined ? commit.parents.slice(1).map((parent) => `${parent}:${delta.path}`) : [];
  const names = files.flatMap((file) => [file.delta.oldBlob, file.delta.newBlob, ...otherSides(file)]);
  const [texts, rangesOf] = await Promise.all([
    readTexts(
      repository,
      names.filter((name) => name !== null),
    ),
    findDiffRanges(
      repository,
      files.map(({ commit }) => commit.id),
      files.flatMap(({ delta }) => [delta.path, delta.oldPath]),
    ),
  ]);
  const linesOf = (name: string | null): string[] => splitLines(texts.get(name ?? '') ?? '');
  return files.map((file) => {
    const [before, after] = [linesOf(file.delta.oldBlob), linesOf(file.delta.newBlob)];
    if (file.delta.isCombined) {
      return { ...file, before, after, ranges: newToAll([before, ...otherSides(file).map(linesOf)], after) };
    }
    const gits = rangesOf(file.delta);
    const fits = gits?.every(([, oldEnd, , newEnd]) => oldEnd <= before.length && newEnd <= after.length);
    return {
      ...file,
      before,
      after,
      ranges: gits && fits ? gits : diffRangesOf(matchSequences(before, after), before.length),
    };
  });
}

/** The indexes of the lines that a diff adds, ascending. */
export function addedBy({ ranges }: CommitDiff): number[] {
  return ranges.flatMap(([, , start, end]) => indexesBetween(start, end));
}

export function indexesBetween(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, offset) => start + offset);
}

function newToAll(parents: string[][], after: string[]): DiffRange[] {
  const matches = parents.map((parent) => matchSequences(parent, after));
  const ranges: DiffRange[] = [];
  for (const index of after.keys()) {
    if (matches.some((match) => match[index] !== UNMATCHED)) continue;
    const last = ranges.at(-1);
    if (last?.[3] === index) last[3]++;
    else ranges.push([0, 0, index, index + 1]);
  }
  return ranges;
}
