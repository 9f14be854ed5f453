import type { Change } from '../attribution/change.ts';
import type { Origin } from '../git/blame.ts';
import type { FileDelta } from '../git/deltas.ts';
import { printOf, printOfName, printOfNumbers } from '../model/print.ts';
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

/** A change as attribution takes it. */
export class LoadedChange implements Change {
  readonly ref: ChangeRef;
  readonly commit: Commit | null;
  readonly ancestors: bigint;
  readonly kind: Change['kind'];
  readonly deletesFile: boolean;
  readonly renamesFile: boolean;
  readonly authored: number;
  readonly committed: number;
  readonly modified: number | null;
  readonly author: string;
  readonly byUser: boolean;
  readonly committedByUser: boolean;
  readonly identity: string;
  readonly #texts: ReadonlyMap<string, string>;

  /** `texts` has to hold the blobs that the ref names only once they are read. */
  constructor(
    context: Context,
    ref: ChangeRef,
    commit: Commit | null,
    texts: ReadonlyMap<string, string> = new Map(),
    ancestors = 0n,
  ) {
    const { uncommitted } = ref;
    this.ref = ref;
    this.commit = commit;
    this.ancestors = ancestors;
    this.kind = uncommitted?.kind ?? (ref.isMerge ? 'merge' : 'commit');
    this.deletesFile = uncommitted ? uncommitted.text === null : ref.after === null;
    this.renamesFile = ref.oldPath !== ref.path;
    this.authored = commit?.authored ?? Date.now();
    this.committed = commit?.committed ?? this.authored;
    this.modified = uncommitted?.modified ?? null;
    this.author = (commit?.author ?? context.user).email;
    this.byUser = !commit || context.isUser(commit.author);
    this.committedByUser = !commit || context.isUser(commit.committer);
    this.identity = commit ? `${commit.authored} ${this.author} ${commit.subject}` : 'uncommitted';
    this.#texts = texts;
  }

  get print(): number {
    const { commit, path, oldPath, before, uncommitted } = this.ref;
    // A commit and a path fix the text after it.
    const after = commit ?? uncommitted?.blob;
    return printOfNumbers([
      after ? printOfObject(after) : printOf(uncommitted?.text ?? ''),
      before ? printOfObject(before) : 0,
      printOfName(path),
      printOfName(oldPath),
    ]);
  }

  get before(): string {
    return this.#textOf(this.ref.before);
  }

  get after(): string {
    const { uncommitted, after } = this.ref;
    return uncommitted ? (uncommitted.text ?? '') : this.#textOf(after);
  }

  #textOf(name: string | null): string {
    const text = name === null ? '' : this.#texts.get(name);
    if (text === undefined) throw new Error(`the text of ${name} was not loaded`);
    return text;
  }
}

/** An id is as good as a print already. */
function printOfObject(name: string): number {
  return name.includes(':') ? printOf(name) : Number.parseInt(name.slice(0, 13), 16);
}
