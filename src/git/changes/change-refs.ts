import type { ChangeRef } from '../../model/change-ref.ts';
import type { Origin } from '../blame/blame.ts';
import type { FileDelta } from './deltas.ts';

export function refOfDelta(commit: string, { path, oldPath, oldBlob, newBlob, isCombined }: FileDelta): ChangeRef {
  return { commit, path, oldPath, before: oldBlob, after: newBlob, isMerge: isCombined };
}

export function refOfOrigin({ commit, path, previous }: Origin): ChangeRef {
  const before = previous && `${previous.commit}:${previous.path}`;
  return { commit, path, oldPath: previous?.path ?? path, before, after: `${commit}:${path}` };
}
