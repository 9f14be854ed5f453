export type FileStatus = 'added' | 'modified' | 'deleted' | 'renamed';

/** Names what one commit, the index or the working tree did to one file. */
export interface ChangeRef {
  /** The commit is null for a change that is not committed. */
  commit: string | null;
  path: string;
  oldPath: string;
  /**
   * Git's ids of the blobs on each side. An id is null where there is no file, and `after` is null for an uncommitted
   * change.
   */
  before: string | null;
  after: string | null;
  /** The status is absent when the ref comes from `git blame`, which does not report it. */
  status?: FileStatus;
  isMerge?: boolean;
  /** The file's blobs in the other parents, if the commit is a merge. */
  otherSides?: readonly string[];
  /**
   * The indexes of the lines that git says the change added. Git's diff may include old lines, which then keep their
   * owners.
   */
  added?: readonly number[];
  uncommitted?: Uncommitted;
}

export interface Uncommitted {
  kind: 'index' | 'worktree' | 'unversioned';
  /** The text is null for a deleted file, and empty for a binary one. */
  text: string | null;
  /** The id of the file's blob, when the file is staged. */
  blob?: string | null;
  modified: number | null;
}

export function uncommittedRef(path: string, before: string | null, uncommitted: Uncommitted): ChangeRef {
  return { commit: null, path, oldPath: path, before, after: null, uncommitted };
}

/** Returns a key that is equal for two refs to the same change of a file. */
export function keyOf({ commit, path }: Pick<ChangeRef, 'commit' | 'path'>): string {
  return commit === null ? 'uncommitted' : `${commit}:${path}`;
}
