import type { Commit } from '../../model/verdict.ts';

export type Node = Pick<Commit, 'id' | 'parents'>;

/** Parents come before their children, and are named by their place. Those outside the graph are left out. */
export interface GraphData {
  ids: string[];
  parents: number[][];
}

/** How some commits descend from each other. */
export class CommitGraph {
  readonly data: GraphData;
  readonly #places = new Map<string, number>();

  constructor(data: GraphData = { ids: [], parents: [] }) {
    this.data = data;
    for (let place = 0; place < data.ids.length; place++) this.#places.set(data.ids[place] as string, place);
  }

  get size(): number {
    return this.data.ids.length;
  }

  has(id: string): boolean {
    return this.#places.has(id);
  }

  /** Takes commits in any order, as long as none is the parent of one that is here already. */
  add(commits: Iterable<Node>): this {
    const waiting = new Map<string, string[]>();
    for (const { id, parents } of commits) if (!this.has(id)) waiting.set(id, parents);
    const pending = [...waiting.keys()];
    for (let id = pending.at(-1); id !== undefined; id = pending.at(-1)) {
      const parents = waiting.get(id);
      const first = parents?.find((parent) => waiting.has(parent));
      if (first) pending.push(first);
      else pending.pop();
      if (first || !parents) continue;
      waiting.delete(id);
      this.data.parents.push(parents.map((parent) => this.#places.get(parent) ?? -1).filter((place) => place >= 0));
      this.#places.set(id, this.data.ids.push(id) - 1);
    }
    return this;
  }

  /** The commits that have no children. */
  tips(): string[] {
    const parents = new Set(this.data.parents.flat());
    return this.data.ids.filter((_, place) => !parents.has(place));
  }

  /** Visits those of the commits that are here, parents first. Each is given the bits that its ancestors' visits gave. */
  passDown(commits: readonly (string | null)[], visit: (id: string, inherited: bigint) => bigint): void {
    const { ids, parents } = this.data;
    const places = commits.map((id) => this.#places.get(id ?? '') ?? -1).filter((place) => place >= 0);
    const bits = new Array<bigint>(ids.length).fill(0n);
    places.sort((a, b) => a - b);
    for (let next = 0, place = places[0] ?? 0; next < places.length; place++) {
      const above = parents[place] as number[];
      let inherited = above.length ? (bits[above[0] as number] as bigint) : 0n;
      for (let at = 1; at < above.length; at++) inherited |= bits[above[at] as number] as bigint;
      bits[place] = place === places[next] ? visit(ids[places[next++] as number] as string, inherited) : inherited;
    }
  }

  /** Those of the `wanted` commits that are behind `tips`, and the merges that join their lines, as a graph of its own. */
  behind(tips: readonly string[], wanted: ReadonlySet<string>): Node[] {
    const { ids, parents } = this.data;
    const isBehind = new Uint8Array(ids.length);
    for (const tip of tips) isBehind[this.#places.get(tip) ?? -1] = 1;
    for (let place = ids.length - 1; place >= 0; place--) {
      const above = parents[place] as number[];
      if (isBehind[place]) for (let at = 0; at < above.length; at++) isBehind[above[at] as number] = 1;
    }
    const nodes: Node[] = [];
    const nearest: (string | undefined)[] = [];
    for (let place = 0; place < ids.length; place++) {
      const id = ids[place] as string;
      const above = parents[place] as number[];
      nearest[place] = nearest[above[0] ?? place];
      const joins = above.length > 2 || (above.length === 2 && nearest[above[1] as number] !== nearest[place]);
      if (!isBehind[place] || !(joins || wanted.has(id))) continue;
      nodes.push({ id, parents: above.map((parent) => nearest[parent]).filter((parent) => parent !== undefined) });
      nearest[place] = id;
    }
    return nodes;
  }
}
