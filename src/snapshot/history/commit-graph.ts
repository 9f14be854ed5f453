/** How the commits behind some tips descend from each other. */
export class CommitGraph {
  /** Parents come before their children, and all that is behind an earlier tip before a later one. */
  readonly ids: string[] = [];
  /** The tips from which all of the commits can be reached. */
  readonly heads: string[];
  readonly #indexes = new Map<string, number>();
  readonly #parents: number[][] = [];

  /** The walk leaves out each commit for which `parentsOf` gives nothing, and does not look behind it. */
  constructor(tips: readonly string[], parentsOf: (id: string) => readonly string[] | undefined) {
    const heads = new Set(tips);
    const pending = tips.toReversed();
    const isWaiting = (id: string): boolean => !this.#indexes.has(id) && parentsOf(id) !== undefined;
    for (let id = pending.at(-1); id !== undefined; id = pending.at(-1)) {
      const parents = this.#indexes.has(id) ? undefined : parentsOf(id);
      const first = parents?.find(isWaiting);
      if (first) pending.push(first);
      else pending.pop();
      if (first || !parents) continue;
      const indexes: number[] = [];
      for (const parent of parents) {
        heads.delete(parent);
        if (this.has(parent)) indexes.push(this.indexOf(parent));
      }
      this.#parents.push(indexes);
      this.#indexes.set(id, this.ids.push(id) - 1);
    }
    this.heads = [...heads].filter((id) => this.has(id));
  }

  has(id: string): boolean {
    return this.#indexes.has(id);
  }

  /** Returns the place of a commit in `ids`, or -1. */
  indexOf(id: string | null): number {
    return this.#indexes.get(id ?? '') ?? -1;
  }

  /**
   * Visits the given commits that are in the graph, parents first. Each visit receives the union of the bits that its
   * ancestors' visits returned.
   */
  passDown(commits: readonly (string | null)[], visit: (id: string, inherited: bigint) => bigint): void {
    const indexes = commits.flatMap((id) => this.#indexes.get(id ?? '') ?? []).sort((a, b) => a - b);
    const bits = new Array<bigint>(this.ids.length).fill(0n);
    for (let next = 0, index = indexes[0] ?? 0; next < indexes.length; index++) {
      const parents = this.#parents[index] as number[];
      let inherited = parents.length ? (bits[parents[0] as number] as bigint) : 0n;
      for (let side = 1; side < parents.length; side++) inherited |= bits[parents[side] as number] as bigint;
      bits[index] =
        index === indexes[next] ? visit(this.ids[indexes[next++] as number] as string, inherited) : inherited;
    }
  }
}
