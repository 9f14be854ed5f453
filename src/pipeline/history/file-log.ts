import { reachesUnseen } from '../../attribution/by-time.ts';
import type { Candidate } from '../../attribution/change.ts';
import { branchesBeside, logPathsSince } from '../../git/log.ts';
import { mayHaveOtherBranches } from '../../git/refs.ts';
import type { Commit } from '../../model/verdict.ts';
import { entry, unique } from '../../util/collections.ts';
import { type ChangeRef, keyOf, refOfDelta } from '../change-ref.ts';
import { findCommits } from '../kept-commits.ts';
import { type Walk, walkKeptHistory } from '../kept-history.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { CommitGraph } from './commit-graph.ts';

export interface PlacedRef {
  ref: ChangeRef;
  /** Bit n is set when the ref at index n is an ancestor. */
  ancestors: bigint;
}

/** The commits that touched some files since they were first edited, and how those descend from each other. */
export class FileLog {
  readonly #snapshot: RepoSnapshot;
  readonly #tips: string[];
  readonly #commits = new Map<string, Commit>();
  readonly #parents = new Map<string, string[]>();
  readonly #refs = new Map<string, Map<string | null, ChangeRef>>();
  readonly #loadedSince = new Map<string, number>();
  /** Commits that are only on other local branches. An edit known by its time alone may belong to one of those. */
  readonly #elsewhere = new Set<string>();
  #graph: CommitGraph | undefined;

  /** `tips` are the commits being asked about; uncommitted changes descend from all of them. */
  constructor(snapshot: RepoSnapshot, tips: string[]) {
    this.#snapshot = snapshot;
    this.#tips = tips;
  }

  commit(id: string): Commit {
    const commit = this.#commits.get(id);
    if (!commit) throw new Error(`commit ${id} was not loaded`);
    return commit;
  }

  async loadCommits(ids: Iterable<string>): Promise<void> {
    const missing = unique(ids).filter((id) => !this.#commits.has(id));
    if (missing.length === 0) return;
    for (const commit of await findCommits(this.#snapshot, missing)) this.#commits.set(commit.id, commit);
  }

  /** Reads the history of each file from its first edit on, all at once. */
  async loadFiles(files: { names: readonly string[]; edits: readonly Candidate[] }[]): Promise<void> {
    const wanted = new Set<string>();
    let since = Number.POSITIVE_INFINITY;
    for (const { names, edits } of files) {
      const start = startOf(edits);
      const missing = names.filter((name) => start < (this.#loadedSince.get(name) ?? Number.POSITIVE_INFINITY));
      for (const name of missing) wanted.add(name);
      if (missing.length) since = Math.min(since, start);
    }
    if (wanted.size === 0) return;
    await this.loadSince([...wanted], since, { withBranches: files.some(({ edits }) => edits.some(reachesUnseen)) });
  }

  async loadSince(names: readonly string[], since: number, { withBranches = false } = {}): Promise<void> {
    if (this.#tips.length === 0) return;
    const { repository } = this.#snapshot;
    const wanted = new Set(names);
    const needsBranches =
      withBranches && (!this.#tips.includes(repository.head ?? '') || mayHaveOtherBranches(repository));
    const [behind, elsewhere] = await Promise.all([
      walkKeptHistory(this.#snapshot, this.#tips, wanted, since).then(
        (walk) => walk ?? this.#walk(this.#tips, wanted, since),
      ),
      needsBranches ? this.#walk(branchesBeside(this.#tips), wanted, since) : { nodes: [], refs: [] },
    ]);
    await this.loadCommits(behind.refs.map((ref) => ref.commit as string));
    this.#add(behind);
    this.#add(elsewhere);
    for (const { id } of elsewhere.nodes) this.#elsewhere.add(id);
    for (const name of wanted) this.#loadedSince.set(name, since);
  }

  /** Of those that are loaded: the ones behind the tips, and `withBranches` those on other branches too. */
  changesOf(name: string, since: number, { withBranches = false } = {}): ChangeRef[] {
    return [...(this.#refs.get(name)?.values() ?? [])].filter(({ commit }) => {
      const { id, committed } = this.commit(commit ?? '');
      return committed >= since && (withBranches || !this.#elsewhere.has(id));
    });
  }

  /** The `asked` changes of a file, and all others that its edits could have landed in, ancestors first. */
  place(names: readonly string[], edits: readonly Candidate[], asked: readonly ChangeRef[]): PlacedRef[] {
    const start = startOf(edits);
    const withBranches = edits.some(reachesUnseen);
    const refs = new Map<string, ChangeRef>();
    for (const name of names)
      for (const ref of this.changesOf(name, start, { withBranches })) refs.set(keyOf(ref), ref);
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
    // The log leaves out the tips unless they touch the file, so uncommitted text is given every commit behind it.
    let everything = 0n;
    if (edits.length) {
      this.#graph ??= new CommitGraph().add([...this.#parents].map(([id, parents]) => ({ id, parents })));
      this.#graph.passDown([...byCommit.keys()], (id, ancestors) => {
        const line = put(id, ancestors);
        if (!this.#elsewhere.has(id)) everything |= line;
        return line;
      });
    }
    for (const commit of [...byCommit.keys()]) put(commit, commit === null ? everything : 0n);
    return placed;
  }

  async #walk(tips: string[], names: ReadonlySet<string>, since: number): Promise<Walk> {
    const nodes = await logPathsSince(this.#snapshot.repository, tips, [...names], since);
    // Their parents are not the real ones, so they do not take the place of a commit that is known already.
    for (const commit of nodes) if (!this.#commits.has(commit.id)) this.#commits.set(commit.id, commit);
    return { nodes, refs: nodes.flatMap(({ id, files }) => files.map((file) => refOfDelta(id, file))) };
  }

  #add({ nodes, refs }: Walk): void {
    for (const { id, parents } of nodes) {
      const known = this.#parents.get(id);
      this.#parents.set(id, known ? unique([...known, ...parents]) : parents);
    }
    for (const ref of refs) entry(this.#refs, ref.path, () => new Map()).set(ref.commit, ref);
    this.#graph = undefined;
  }
}

/** The committer time from which a commit can hold one of the edits. */
function startOf(edits: readonly Candidate[]): number {
  return edits.some((edit) => !edit.timed) ? 0 : (edits[0]?.time ?? Number.POSITIVE_INFINITY) - 1000;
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
