import { reachesUnseen } from '../attribution/by-time.ts';
import type { Candidate } from '../attribution/change.ts';
import { type LoggedCommit, logPathsSince, readCommits } from '../git/log.ts';
import type { Repository } from '../git/repository.ts';
import { entry, unique } from '../model/collections.ts';
import type { Commit } from '../model/verdict.ts';
import { type ChangeRef, keyOf, refOfDelta } from './changes.ts';

export interface PlacedRef {
  ref: ChangeRef;
  /** Bit n is set when the ref at index n is an ancestor. */
  ancestors: bigint;
}

/** The commits that touched some files since they were first edited, and how those descend from each other. */
export class Lineage {
  readonly #repository: Repository;
  readonly #tips: string[];
  readonly #commits = new Map<string, Commit>();
  readonly #parents = new Map<string, string[]>();
  readonly #refs = new Map<string, Map<string, ChangeRef>>();
  readonly #loadedSince = new Map<string, number>();
  /** Commits that are only on other local branches. An edit known by its time alone may belong to one of those. */
  readonly #elsewhere = new Set<string>();
  #order: string[] | undefined;

  /** `tips` are the commits being asked about; uncommitted changes descend from all of them. */
  constructor(repository: Repository, tips: string[]) {
    this.#repository = repository;
    this.#tips = tips;
  }

  commit(id: string): Commit {
    const commit = this.#commits.get(id);
    if (!commit) throw new Error(`commit ${id} was not loaded`);
    return commit;
  }

  async loadCommits(ids: Iterable<string>): Promise<void> {
    const missing = unique(ids).filter((id) => !this.#commits.has(id));
    for (const commit of await readCommits(this.#repository, missing)) this.#commits.set(commit.id, commit);
  }

  /** Reads the history of each file from its first edit on, with one git process for all. */
  async loadFiles(files: { names: readonly string[]; edits: readonly Candidate[] }[]): Promise<void> {
    const wanted = new Set<string>();
    let since = Number.POSITIVE_INFINITY;
    for (const { names, edits } of files) {
      const start = startOf(edits);
      const missing = names.filter((name) => start < (this.#loadedSince.get(name) ?? Number.POSITIVE_INFINITY));
      for (const name of missing) wanted.add(name);
      if (missing.length) since = Math.min(since, start);
    }
    if (wanted.size === 0 || this.#tips.length === 0) return;
    const log = (tips: string[]): Promise<LoggedCommit[]> => logPathsSince(this.#repository, tips, [...wanted], since);
    const needsBranches = files.some(({ edits }) => edits.some(reachesUnseen));
    const [behind, elsewhere] = await Promise.all([
      log(this.#tips),
      needsBranches ? log(['--branches', '--not', ...this.#tips]) : [],
    ]);
    for (const commit of [...behind, ...elsewhere]) this.#add(commit);
    for (const { id } of elsewhere) this.#elsewhere.add(id);
    for (const name of wanted) this.#loadedSince.set(name, since);
    this.#order = undefined;
  }

  /** The `asked` changes of a file, and all others that its edits could have landed in, ancestors first. */
  place(names: readonly string[], edits: readonly Candidate[], asked: readonly ChangeRef[]): PlacedRef[] {
    const start = startOf(edits);
    const withBranches = edits.some(reachesUnseen);
    const refs = new Map<string, ChangeRef>();
    for (const ref of names.flatMap((name) => [...(this.#refs.get(name)?.values() ?? [])])) {
      const { id, committed } = this.commit(ref.commit ?? '');
      if (committed >= start && (withBranches || !this.#elsewhere.has(id))) refs.set(keyOf(ref), ref);
    }
    // The log names blobs by id, which lets two changes share one; only blame knows of renames.
    for (const ref of asked) if (!refs.has(keyOf(ref)) || ref.oldPath !== ref.path) refs.set(keyOf(ref), ref);
    const byCommit = new Map<string | null, ChangeRef[]>();
    for (const ref of refs.values()) entry(byCommit, ref.commit, () => []).push(ref);

    const placed: PlacedRef[] = [];
    const put = (commit: string | null, ancestors: bigint): bigint => {
      let line = ancestors;
      for (const ref of joinRename(byCommit.get(commit) ?? [], asked))
        line |= 1n << BigInt(placed.push({ ref, ancestors }) - 1);
      byCommit.delete(commit);
      return line;
    };
    const lines = new Map<string, bigint>();
    const inherit = (parents: string[]): bigint =>
      parents.reduce((bits, parent) => bits | (lines.get(parent) ?? 0n), 0n);
    if (edits.length)
      for (const id of this.#oldestFirst()) lines.set(id, put(id, inherit(this.#parents.get(id) ?? [])));
    // The log leaves out the tips unless they touch the file, so uncommitted text is given every commit behind it.
    const everything = inherit([...lines.keys()].filter((id) => !this.#elsewhere.has(id)));
    for (const commit of [...byCommit.keys()]) put(commit, commit === null ? everything : 0n);
    return placed;
  }

  #add(commit: LoggedCommit): void {
    this.#commits.set(commit.id, commit);
    this.#parents.set(commit.id, unique([...(this.#parents.get(commit.id) ?? []), ...commit.parents]));
    for (const file of commit.files)
      entry(this.#refs, file.path, () => new Map()).set(commit.id, refOfDelta(commit.id, file));
  }

  #oldestFirst(): string[] {
    if (this.#order) return this.#order;
    const order = new Set<string>();
    const pending = [...this.#parents.keys()];
    for (let id = pending.at(-1); id !== undefined; id = pending.at(-1)) {
      const waiting = this.#parents.get(id)?.filter((parent) => this.#parents.has(parent) && !order.has(parent)) ?? [];
      if (waiting.length) pending.push(...waiting);
      else order.add(pending.pop() ?? id);
    }
    this.#order = [...order];
    return this.#order;
  }
}

/** The committer time from which a commit can hold one of the edits. */
function startOf(edits: readonly Candidate[]): number {
  return edits.some((edit) => !edit.timed) ? 0 : (edits[0]?.time ?? Number.POSITIVE_INFINITY) - 1000;
}

/** One name going and another coming in the same commit is one change. */
function joinRename(refs: ChangeRef[], asked: readonly ChangeRef[]): ChangeRef[] {
  const gone = refs.find((ref) => ref.commit && !ref.after && !asked.some((other) => keyOf(other) === keyOf(ref)));
  if (!gone || refs.length === 1) return refs;
  return refs
    .filter((ref) => ref !== gone)
    .map((ref) => (ref.before ? ref : { ...ref, oldPath: gone.path, before: gone.before }));
}
