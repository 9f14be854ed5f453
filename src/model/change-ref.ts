export type FileStatus = 'added' | 'modified' | 'deleted' | 'renamed';

/** Names what one commit, the index or the working tree did to one file. */
export interface ChangeRef {
  /** Null when not committed. */
  commit: string | null;
  path: string;
  oldPath: string;
  /** Git's names for the blobs on each side. Null where there is no file, and for `after` when not committed. */
  before: string | null;
  after: string | null;
  /** Blame does not tell this. */
  status?: FileStatus;
  isMerge?: boolean;
  /** For a merge: the blobs in its other parents. */
  otherSides?: readonly string[];
  /** Indexes of lines that git says it added. Its diff may include old lines, which then keep their owners. */
  added?: readonly number[];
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

export function uncommittedRef(path: string, before: string | null, uncommitted: Uncommitted): ChangeRef {
  return { commit: null, path, oldPath: path, before, after: null, uncommitted };
}

/** The same for two refs to one change of a file. */
export function keyOf({ commit, path }: Pick<ChangeRef, 'commit' | 'path'>): string {
  return commit === null ? 'uncommitted' : `${commit}:${path}`;
}
