import type { Change } from '../attribution/change.ts';
import type { Origin } from '../git/blame.ts';
import type { FileDelta } from '../git/deltas.ts';
import { printOf } from '../model/print.ts';
import type { Commit } from '../model/verdict.ts';
import type { Context } from './project.ts';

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

/** The change as attribution takes it. `texts` has to hold the blobs that the ref names only once they are read. */
export function loadChange(
  context: Context,
  ref: ChangeRef,
  commit: Commit | null,
  texts: ReadonlyMap<string, string>,
  ancestors: bigint,
): Change {
  const { uncommitted } = ref;
  const textOf = (name: string | null): string => {
    const text = name === null ? '' : texts.get(name);
    if (text === undefined) throw new Error(`the text of ${name} was not loaded`);
    return text;
  };
  const now = Date.now();
  const author = commit?.author ?? context.user;
  return {
    // A commit and a path fix the text after it.
    name: [
      ref.commit ?? uncommitted?.blob ?? printOf(uncommitted?.text ?? ''),
      ref.path,
      ref.oldPath === ref.path || ref.oldPath,
      ref.before,
    ].join(),
    get before() {
      return textOf(ref.before);
    },
    get after() {
      return uncommitted ? (uncommitted.text ?? '') : textOf(ref.after);
    },
    kind: uncommitted?.kind ?? (ref.isMerge ? 'merge' : 'commit'),
    deletesFile: uncommitted ? uncommitted.text === null : ref.after === null,
    renamesFile: ref.oldPath !== ref.path,
    authored: commit?.authored ?? now,
    committed: commit?.committed ?? now,
    modified: uncommitted?.modified ?? null,
    author: author.email,
    byUser: !commit || context.isUser(commit.author),
    committedByUser: !commit || context.isUser(commit.committer),
    identity: commit ? `${commit.authored} ${author.email} ${commit.subject}` : 'uncommitted',
    ancestors,
  };
}
