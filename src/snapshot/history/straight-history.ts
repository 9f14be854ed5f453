// Most files have a straight history in a range of commits: each change starts from the text that the one before left.
// The patches of those changes say where each line came from, which spares a git blame process for each file.
import { refOfDelta } from '../../git/changes/change-refs.ts';
import { readPatches } from '../../git/changes/diff.ts';
import type { LoggedCommit } from '../../git/log.ts';
import type { Repository } from '../../git/repository.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import { makeBatcher } from '../../util/batcher.ts';
import { getOrInsert, unique } from '../../util/collections.ts';

/** The change that added a line, and the line's index after it. `ref` is null for a line that is older than the commits. */
export interface LineOrigin {
  ref: ChangeRef | null;
  originIndex: number;
}

/**
 * Makes a function that finds the origins of the lines of `blob`, the last version of a file, up to its last changed
 * line. It returns null where git blame has to be asked. `commits` come oldest first.
 */
export function makeStraightTracer(
  repository: Repository,
  commits: readonly Pick<LoggedCommit, 'id' | 'files'>[],
): (path: string, blob: string | null) => Promise<LineOrigin[] | null> {
  const histories = new Map<string, ChangeRef[]>();
  const crooked = new Set<string>();
  for (const { id, files } of commits) {
    const removesFile = files.some(({ status }) => status === 'deleted' || status === 'renamed');
    for (const file of files) {
      getOrInsert(histories, file.path, () => []).push(refOfDelta(id, file));
      // Blame may take a new file for the renamed one, even where the log does not.
      if (file.otherSides || (file.status !== 'modified' && removesFile)) crooked.add(file.path);
    }
  }
  const readAll = makeBatcher(async (lists: ChangeRef[][]) => {
    const refs = lists.flat();
    return new Map((await readPatches(repository, refs)).map((patch, index) => [refs[index], patch?.ranges]));
  });
  return async (path, blob) => {
    const refs = histories.get(path) ?? [];
    if (crooked.has(path) || !isStraight(refs, blob)) return null;
    const rangesOf = await readAll(refs);
    let origins: LineOrigin[] = [];
    for (const ref of refs) {
      const ranges = rangesOf.get(ref);
      if (!ranges) return null;
      const next: LineOrigin[] = [];
      let old = 0;
      for (const [oldStart, oldEnd, start, end] of ranges) {
        for (; old < oldStart; old++) next.push(origins[old] ?? { ref: null, originIndex: old });
        for (let originIndex = start; originIndex < end; originIndex++) next.push({ ref, originIndex });
        old = oldEnd;
      }
      origins = next.concat(origins.slice(old));
    }
    return origins;
  };
}

/** A version that occurs twice could have been reached by two ways, so it counts against a straight history. */
function isStraight(refs: readonly ChangeRef[], blob: string | null): boolean {
  const versions = [...refs.map(({ before }) => before), blob];
  const areLinked = refs.every(({ after }, index) => after === versions[index + 1]);
  return refs.length > 0 && areLinked && unique(versions).length === versions.length;
}
