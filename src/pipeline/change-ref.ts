import type { Origin } from '../git/blame.ts';
import type { FileDelta } from '../git/deltas.ts';

/** Names what one commit, the index or the working tree did to one file. */
export interface ChangeRef {
  /** Null when not committed. */
  commit: string | null;
  path: string;
  oldPath: string;
  /** Git's names for the blobs on each side. Null where there is no file, and for `after` when not committed. */
  before: string | null;
  after: string | null;
  isMerge?: boolean;
  uncommitted?: Uncommitted;
}

export interface Uncommitted {
  kind: 'index' | 'worktree' | 'unversioned';
  /** Null for a deleted file, '' for a binary one. */
  text: string | null;
  /** Its id, when it is staged. */
  blob?: string | null;
  modified: number | null;
}

export function refOfDelta(commit: string, { path, oldPath, oldBlob, newBlob, isCombined }: FileDelta): ChangeRef {
  return { commit, path, oldPath, before: oldBlob, after: newBlob, isMerge: isCombined };
}

export function refOfOrigin({ commit, path, previous }: Origin): ChangeRef {
  const before = previous && `${previous.commit}:${previous.path}`;
  return { commit, path, oldPath: previous?.path ?? path, before, after: `${commit}:${path}` };
}

/** The same for two refs to one change. */
export function keyOf({ commit, path }: ChangeRef): string {
  return commit === null ? 'uncommitted' : `${commit}:${path}`;
}
