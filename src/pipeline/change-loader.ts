import type { Change } from '../attribution/change.ts';
import type { Blob } from '../git/blobs.ts';
import type { Commit } from '../model/verdict.ts';
import { hashNumbers, hashOf, hashOfName } from '../util/hash.ts';
import { decodeText } from '../util/text.ts';
import type { ChangeRef } from './change-ref.ts';
import type { Snapshot } from './snapshot.ts';

export type Ends = [before: number, after: number];

interface Read {
  blob: Blob | undefined;
  text?: string;
}

/** Blobs that have been read, by the names they were asked for under. A missing or binary one has an empty text. */
export class Texts {
  readonly #blobs = new Map<string, Read>();

  add(names: Iterable<string>, blobs: ReadonlyMap<string, Blob>): this {
    for (const name of names) this.#blobs.set(name, { blob: blobs.get(name) });
    return this;
  }

  textOf(name: string | null): string {
    const read = this.#find(name);
    read.text ??= (read.blob && decodeText(read.blob)) ?? '';
    return read.text;
  }

  /** Equal for the same content under two names. */
  hashOf(name: string | null): number {
    return printOfObject(this.#find(name).blob?.id ?? null);
  }

  clear(): void {
    this.#blobs.clear();
  }

  #find(name: string | null): Read {
    const read = name === null ? { blob: undefined } : this.#blobs.get(name);
    if (!read) throw new Error(`the text of ${name} was not loaded`);
    return read;
  }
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
  readonly #texts: Texts;

  /** `texts` has to hold the blobs that the ref names only once they are read. */
  constructor(snapshot: Snapshot, ref: ChangeRef, commit: Commit | null, texts = new Texts(), ancestors = 0n) {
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
    this.author = (commit?.author ?? snapshot.user).email;
    this.byUser = !commit || snapshot.isUser(commit.author);
    this.committedByUser = !commit || snapshot.isUser(commit.committer);
    this.identity = commit ? `${commit.authored} ${this.author} ${commit.subject}` : 'uncommitted';
    this.#texts = texts;
  }

  get print(): number {
    const { commit, path, oldPath, before, uncommitted } = this.ref;
    // A commit and a path fix the text after it.
    const after = commit ?? uncommitted?.blob;
    return hashNumbers([
      after ? printOfObject(after) : hashOf(uncommitted?.text ?? ''),
      printOfObject(before),
      hashOfName(path),
      hashOfName(oldPath),
    ]);
  }

  get before(): string {
    return this.#texts.textOf(this.ref.before);
  }

  get after(): string {
    const { uncommitted, after } = this.ref;
    return uncommitted ? (uncommitted.text ?? '') : this.#texts.textOf(after);
  }

  /** Prints of the texts on both sides, by which one change is seen to start where another ended. */
  get ends(): Ends {
    const { before, after, uncommitted } = this.ref;
    return [this.#texts.hashOf(before), uncommitted ? -1 : this.#texts.hashOf(after)];
  }
}

/** An id is as good as a print already. */
function printOfObject(name: string | null): number {
  if (name === null) return 0;
  return name.includes(':') ? hashOf(name) : Number.parseInt(name.slice(0, 13), 16);
}
