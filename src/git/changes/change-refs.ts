import type { ChangeRef } from '../../model/change-ref.ts';
import type { Origin } from '../blame/blame.ts';
import type { FileDelta } from './deltas.ts';

export function refOfDelta(
  commit: string,
  { status, path, oldPath, oldBlob, newBlob, otherSides }: FileDelta,
): ChangeRef {
  return { commit, status, path, oldPath, before: oldBlob, after: newBlob, isMerge: Boolean(otherSides), otherSides };
}

export function refsOfCommits(commits: readonly { id: string; files: readonly FileDelta[] }[]): ChangeRef[] {
  return commits.flatMap(({ id, files }) => files.map((file) => refOfDelta(id, file)));
}

export function refOfOrigin({ commit, path, previous }: Origin): ChangeRef {
  const before = previous && `${previous.commit}:${previous.path}`;
  return { commit, path, oldPath: previous?.path ?? path, before, after: `${commit}:${path}` };
}
