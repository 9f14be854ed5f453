import type { DatedCommit } from '../../git/log.ts';

/** The time of a commit of which only the id is known. */
const UNKNOWN_TIME = Number.MAX_SAFE_INTEGER;
const LEFT_OUT = -1;

/**
 * Commits as the cache holds them. Each is named by its number in these lists, which makes a walk many times quicker
 * than ids would. A commit whose parents are null has not been read, and is only known to be older than its time.
 */
export interface CommitLists {
  ids: string[];
  times: number[];
  parents: (number[] | null)[];
}

/** All the commits that questions about a repository have met. */
export class KnownCommits {
  readonly lists: CommitLists;
  readonly #numbers = new Map<string, number>();

  constructor(lists: CommitLists = { ids: [], times: [], parents: [] }) {
    this.lists = lists;
    lists.ids.forEach((id, number) => void this.#numbers.set(id, number));
  }

  /** Returns a commit's number, or -1. */
  find(id: string): number {
    return this.#numbers.get(id) ?? LEFT_OUT;
  }

  /** Returns a commit's number, and gives it one first if it has none. */
  numberOf(id: string): number {
    const { ids, times, parents } = this.lists;
    const number = this.#numbers.get(id) ?? ids.length;
    if (number < ids.length) return number;
    this.#numbers.set(id, number);
    [ids[number], times[number], parents[number]] = [id, UNKNOWN_TIME, null];
    return number;
  }

  /** Whether nothing is known of a commit, not even that it is older than some time. */
  isNew(id: string): boolean {
    return this.lists.times[this.numberOf(id)] === UNKNOWN_TIME;
  }

  add(commits: Iterable<DatedCommit>): void {
    for (const { id, committed, parents } of commits) {
      this.lists.times[this.numberOf(id)] = committed;
      this.lists.parents[this.numberOf(id)] = parents.map((parent) => this.numberOf(parent));
    }
  }

  markOlder(id: string, time: number): void {
    this.lists.times[this.numberOf(id)] = time;
  }
}

/** The known commits that can be reached from some tips without passing one that was committed before a time. */
export class CommitGraph {
  /** Parents come before their children, and all that is behind an earlier tip before a later one. */
  readonly ids: string[] = [];
  /** The tips from which all of the commits can be reached. */
  readonly heads: string[];
  /** The commits at which the walk had to stop early, because they have not been read. */
  readonly unread: string[] = [];
  readonly #known: KnownCommits;
  /** The number of each commit in `ids`. */
  readonly #numbers: number[] = [];
  /** The index in `ids` of each commit that the walk has met, by its number. */
  readonly #indexes: (number | undefined)[];

  constructor(known: KnownCommits, tips: readonly string[], since: number, { firstParentsOnly = false } = {}) {
    const { ids, times, parents } = known.lists;
    const pending = tips.map((id) => known.numberOf(id)).reverse();
    const heads = new Set(pending.toReversed());
    const indexes = new Array<number | undefined>(ids.length);
    const isWaiting = (number: number, side: number): boolean =>
      indexes[number] === undefined && !(firstParentsOnly && side > 0);
    for (let number = pending.at(-1); number !== undefined; number = pending.at(-1)) {
      const own = (times[number] as number) >= since ? parents[number] : null;
      const next = indexes[number] === undefined ? own?.find(isWaiting) : undefined;
      if (next !== undefined) {
        pending.push(next);
        continue;
      }
      pending.pop();
      if (indexes[number] !== undefined) continue;
      indexes[number] = own ? this.ids.push(ids[number] as string) - 1 : LEFT_OUT;
      if (own) this.#numbers.push(number);
      else if (!parents[number] && (times[number] as number) > since) this.unread.push(ids[number] as string);
      if (own && tips.length > 1) for (const parent of own) heads.delete(parent);
    }
    [this.#known, this.#indexes] = [known, indexes];
    this.heads = [...heads].map((number) => ids[number] as string).filter((id) => this.has(id));
  }

  has(id: string): boolean {
    return this.indexOf(id) !== LEFT_OUT;
  }

  /** Returns the place of a commit in `ids`, or -1. */
  indexOf(id: string | null): number {
    return id === null ? LEFT_OUT : (this.#indexes[this.#known.find(id)] ?? LEFT_OUT);
  }

  /** Lists the commits that none of the other graphs has. */
  without(others: readonly CommitGraph[]): string[] {
    let numbers = this.#numbers;
    for (const other of others) numbers = numbers.filter((number) => (other.#indexes[number] ?? LEFT_OUT) === LEFT_OUT);
    return numbers.map((number) => this.#known.lists.ids[number] as string);
  }

  /**
   * Visits the given commits that are in the graph, parents first. Each visit receives the union of the bits that its
   * ancestors' visits returned.
   */
  passDown(commits: readonly (string | null)[], visit: (id: string, inherited: bigint) => bigint): void {
    const wanted = new Set(commits.map((id) => this.indexOf(id)));
    wanted.delete(LEFT_OUT);
    const bits = new Array<bigint>(this.ids.length);
    for (let index = 0; wanted.size > 0; index++) {
      let inherited = 0n;
      for (const parent of this.#known.lists.parents[this.#numbers[index] as number] as number[]) {
        const more = bits[this.#indexes[parent] ?? LEFT_OUT];
        if (more) inherited = inherited ? inherited | more : more;
      }
      bits[index] = wanted.delete(index) ? visit(this.ids[index] as string, inherited) : inherited;
    }
  }
}
