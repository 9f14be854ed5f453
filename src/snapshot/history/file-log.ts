import { type Candidate, type ChangeInfo, reachesUnseen } from '../../attribution/change.ts';
import { MAX_RESTORED_AGE_MS } from '../../attribution/thresholds.ts';
import { readMergeHeads } from '../../git/working-tree/files.ts';
import { type ChangeRef, keyOf } from '../../model/change-ref.ts';
import type { Commit } from '../../model/verdict.ts';
import { getOrInsert, groupBy, maxBy, unique } from '../../util/collections.ts';
import { earliestCommitAfter } from '../../util/git-time.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { branchTips } from './cached-log.ts';
import { describeChange } from './change-loader.ts';
import type { CommitGraph } from './commit-graph.ts';
import { loadCommits } from './commits.ts';
import { loadGraph, loadPathChanges } from './history-index.ts';

/** Returns the commits whose history counts: `commit`, or else those that the working tree descends from. */
export function tipsOf({ repository }: RepoSnapshot, commit: string | null): string[] {
  return commit ? [commit] : [...(repository.head ? [repository.head] : []), ...readMergeHeads(repository)];
}

/** The commits that touched some files since they were first edited, and how those descend from each other. */
export class FileLog {
  /** The commits being asked about. Uncommitted changes descend from all of them. */
  readonly tips: readonly string[];
  readonly #snapshot: RepoSnapshot;
  readonly #commits = new Map<string, Commit>();
  readonly #refs = new Map<string, Map<string | null, ChangeRef>>();
  readonly #loadedSince = new Map<string, number>();
  /** Commits that are only on other local branches. An edit known by its time alone may belong to one of those. */
  readonly #elsewhere = new Set<string>();
  /**
   * The graph reaches as far back as any file's history was loaded, and covers the other branches if any file needed
   * them.
   */
  #graph: CommitGraph | undefined;
  #since = Infinity;
  #branches: string[] = [];
  /** The latest list of each file's changes, by the file's names. */
  readonly #lists = new Map<string, { since: number; changes: ChangeInfo[] }>();

  constructor(snapshot: RepoSnapshot, tips: readonly string[]) {
    this.#snapshot = snapshot;
    this.tips = tips;
  }

  commit(id: string): Commit {
    const commit = this.#commits.get(id);
    if (!commit) throw new Error(`commit ${id} was not loaded`);
    return commit;
  }

  async loadCommits(ids: readonly string[]): Promise<void> {
    for (const commit of await loadCommits(this.#snapshot, ids)) this.#commits.set(commit.id, commit);
  }

  /**
   * Reads the history of all the files at once. Each starts early enough before the file's first edit to cover the
   * search for restored text.
   */
  async loadFor(files: readonly { names: readonly string[]; edits: readonly Candidate[] }[]): Promise<void> {
    await this.loadEach(
      files.map(({ names, edits }) => ({ names, since: startOf(edits) - MAX_RESTORED_AGE_MS })),
      { withBranches: files.some(({ edits }) => edits.some(reachesUnseen)) },
    );
  }

  /** Reads the history of each file since its own time, all at once. */
  async loadEach(
    files: readonly { names: readonly string[]; since: number }[],
    options = { withBranches: false },
  ): Promise<void> {
    const wanted = files.filter(({ names, since }) => names.some((name) => !this.#has(name, since)));
    await this.loadSince(
      wanted.flatMap(({ names }) => names),
      wanted.reduce((first, { since }) => Math.min(first, since), Infinity),
      options,
    );
  }

  async loadSince(names: readonly string[], since: number, { withBranches = false } = {}): Promise<void> {
    const missing = unique(names).filter((name) => !this.#has(name, since));
    if (this.tips.length === 0 || missing.length === 0) return;
    const snapshot = this.#snapshot;
    // Git keeps whole seconds.
    const start = Math.max(0, since - (since % 1000));
    const [behind, tips] = await Promise.all([
      loadGraph(snapshot, start, ...this.tips),
      withBranches ? branchTips(snapshot) : [],
    ]);
    const branches = tips.filter((tip) => !behind.has(tip));
    const graph = await loadGraph(snapshot, start, ...this.tips, ...branches);
    const changes = await loadPathChanges(snapshot, graph, start, missing);
    await this.loadCommits([...changes.values()].flatMap((refs) => refs.map(({ commit }) => commit as string)));
    for (const id of graph.ids.slice(behind.ids.length)) this.#elsewhere.add(id);
    this.#since = Math.min(this.#since, start);
    this.#branches = unique([...this.#branches, ...branches]);
    this.#graph = await loadGraph(snapshot, this.#since, ...this.tips, ...this.#branches);
    for (const [name, refs] of changes) {
      for (const ref of refs) getOrInsert(this.#refs, name, () => new Map()).set(ref.commit, ref);
      this.#loadedSince.set(name, since);
    }
  }

  /**
   * Lists a file's loaded changes since a time: those behind the tips and, with `withBranches`, those on other
   * branches.
   */
  refsOf(name: string, since: number, { withBranches = false } = {}): ChangeRef[] {
    return [...(this.#refs.get(name)?.values() ?? [])].filter(({ commit }) => {
      const { id, committed } = this.commit(commit ?? '');
      return committed >= since && (withBranches || !this.#elsewhere.has(id));
    });
  }

  /** Returns when the text that a change started from was authored, if a commit since that time did so. */
  previousCommitTime({ ref, authored, renamesFile }: ChangeInfo, since: number): number | null {
    const { before } = (!renamesFile && this.#refs.get(ref.path)?.get(ref.commit)) || ref;
    const times = this.refsOf(ref.oldPath, since)
      // A blob that is named by commit and path cannot be compared.
      .filter(({ commit, after }) => commit !== ref.commit && (before?.includes(':') || after === before))
      .map(({ commit }) => this.commit(commit as string).authored)
      .filter((time) => time <= authored);
    return maxBy(times, (time) => time) ?? null;
  }

  /** Lists the `asked` changes of a file, and all others that could have used its edits, ancestors first. */
  changesFor(names: readonly string[], edits: readonly Candidate[], asked: readonly ChangeRef[]): ChangeInfo[] {
    return this.changesSince(names, startOf(edits), asked, { withBranches: edits.some(reachesUnseen) });
  }

  /**
   * Lists the `asked` changes of a file, and all others that are loaded and were committed since a time, ancestors
   * first.
   */
  changesSince(
    names: readonly string[],
    since: number,
    asked: readonly ChangeRef[],
    { withBranches = false } = {},
  ): ChangeInfo[] {
    const logged = names.flatMap((name) => this.refsOf(name, since, { withBranches }));
    const refs = new Map(logged.map((ref) => [keyOf(ref), ref]));
    // The log names blobs by id, which lets two changes share one; only blame knows of renames.
    for (const ref of asked) if (!refs.has(keyOf(ref)) || ref.oldPath !== ref.path) refs.set(keyOf(ref), ref);
    const byCommit = groupBy(refs.values(), (ref) => ref.commit);

    const changes: ChangeInfo[] = [];
    const put = (id: string | null, ancestors: bigint): bigint => {
      let bits = ancestors;
      for (const ref of joinRename(byCommit.get(id) ?? [], asked)) {
        const change = describeChange(this.#snapshot, ref, id === null ? null : this.commit(id));
        bits |= 1n << BigInt(changes.length);
        changes.push(Object.assign(change, { index: changes.length, ancestors }));
      }
      byCommit.delete(id);
      return bits;
    };
    // Uncommitted text descends from every commit behind the tips.
    let everything = 0n;
    if (since < Infinity) {
      this.#graph?.passDown([...byCommit.keys()], (id, ancestors) => {
        const bits = put(id, ancestors);
        if (!this.#elsewhere.has(id)) everything |= bits;
        return bits;
      });
    }
    for (const id of [...byCommit.keys()]) put(id, id === null ? everything : 0n);
    this.#lists.set(names.join('\0'), { since, changes });
    return changes;
  }

  /** Works like `changesSince`, but returns the longer list that the `asked` changes are from, if that is at hand. */
  changesAround(names: readonly string[], since: number, asked: readonly ChangeInfo[]): ChangeInfo[] {
    const list = this.#lists.get(names.join('\0'));
    if (list && list.since <= since && asked.every((one) => list.changes[one.index] === one)) return list.changes;
    return this.changesSince(
      names,
      since,
      asked.map(({ ref }) => ref),
    );
  }

  #has(name: string, since: number): boolean {
    return since >= (this.#loadedSince.get(name) ?? Infinity);
  }
}

/** Returns the committer time from which a commit can hold one of the edits. */
function startOf(edits: readonly Candidate[]): number {
  return edits.some((edit) => !edit.timed) ? 0 : earliestCommitAfter(edits[0]?.time ?? Infinity);
}

/** One name going and another coming in the same commit is one change. */
function joinRename(refs: ChangeRef[], asked: readonly ChangeRef[]): ChangeRef[] {
  if (refs.length === 1) return refs;
  const gone = refs.find((ref) => ref.commit && !ref.after && !asked.some((other) => keyOf(other) === keyOf(ref)));
  if (!gone) return refs;
  return refs
    .filter((ref) => ref !== gone)
    .map((ref) => (ref.before ? ref : { ...ref, oldPath: gone.path, before: gone.before }));
}
