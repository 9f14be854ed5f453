/** How some commits descend from each other. Parents that are not among them are left out. */
export class CommitGraph {
  /** Parents come before their children. */
  readonly #ids: string[] = [];
  readonly #indexes = new Map<string, number>();
  readonly #parents: number[][] = [];

  constructor(parentsById: ReadonlyMap<string, readonly string[]>) {
    const waiting = new Map(parentsById);
    const pending = [...waiting.keys()];
    for (let id = pending.at(-1); id !== undefined; id = pending.at(-1)) {
      const parents = waiting.get(id);
      const first = parents?.find((parent) => waiting.has(parent));
      if (first) pending.push(first);
      else pending.pop();
      if (first || !parents) continue;
      waiting.delete(id);
      this.#parents.push(parents.flatMap((parent) => this.#indexes.get(parent) ?? []));
      this.#indexes.set(id, this.#ids.push(id) - 1);
    }
  }

  /** Visits those of the commits that are here, parents first. Each is given the bits that its ancestors' visits gave. */
  passDown(commits: readonly (string | null)[], visit: (id: string, inherited: bigint) => bigint): void {
    const indexes = commits.flatMap((id) => this.#indexes.get(id ?? '') ?? []).sort((a, b) => a - b);
    const bits = new Array<bigint>(this.#ids.length).fill(0n);
    for (let next = 0, index = indexes[0] ?? 0; next < indexes.length; index++) {
      let inherited = 0n;
      for (const parent of this.#parents[index] as number[]) inherited |= bits[parent] as bigint;
      bits[index] =
        index === indexes[next] ? visit(this.#ids[indexes[next++] as number] as string, inherited) : inherited;
    }
  }
}
