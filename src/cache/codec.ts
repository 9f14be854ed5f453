import type { ChangeAttribution } from '../attribution/account.ts';
import type { EditUsage, LineMatch } from '../attribution/change.ts';
import type { Edit } from '../model/edit.ts';
import type { Ends } from '../pipeline/change-loader.ts';
import { perSnapshot, type RepoSnapshot } from '../pipeline/snapshot.ts';
import { readValue, WORKINGS, writeValue } from '../store/kv.ts';
import { BUILD } from '../util/build.ts';
import { entry } from '../util/collections.ts';
import { hashOf } from '../util/hash.ts';

/** Threes of a first index, a count and a value. */
type Runs = number[];

/** An account as JSON. It holds no text. Claims are named by their place in `claims`, and edits by their id. */
interface Packed {
  ends: Ends;
  mayBeRenamed: boolean;
  claims: [LineMatch['actor'], LineMatch['confidence'], LineMatch['basis'], edit: number][];
  added: Runs;
  removed: Runs;
  /** The value is how far the line has moved. */
  reformatted: Runs;
  rest: number;
  latest: number;
  personMayBeLast: boolean;
  usage: [edit: number, lines?: [number, number][]][];
  matchedWeight: number;
}

/** Accounts that the latest question did not use, such as those of another branch, or of the index beside the disk. */
const MOST_SPARE = { committed: 50, uncommitted: 3 };

const opened = perSnapshot(() => new Map<string, KeptAccounts>());

/**
 * The accounts of one file's changes, kept in the store under a print of their inputs. A busy file has hundreds of
 * edits and commits, and all but the newest are the same in every run.
 */
export class KeptAccounts {
  readonly #snapshot: RepoSnapshot;
  readonly #key: string;
  readonly #packed: Map<number, Packed>;
  readonly #mostSpare: number;
  #isChanged = false;

  /** The two kinds are kept apart, as one is large and the other changes all the time. */
  static of(snapshot: RepoSnapshot, name: string, kind: keyof typeof MOST_SPARE): KeptAccounts {
    return entry(opened(snapshot), `${kind} ${name}`, () => new KeptAccounts(snapshot, name, kind));
  }

  private constructor(snapshot: RepoSnapshot, name: string, kind: keyof typeof MOST_SPARE) {
    this.#mostSpare = MOST_SPARE[kind];
    this.#snapshot = snapshot;
    this.#key = `accounts ${hashOf(`${snapshot.repository.commonFolder}\n${name}`)} ${kind}`;
    const note = readValue<{ build: string; accounts: [number, Packed][] }>(snapshot.store, WORKINGS, this.#key);
    this.#packed = new Map(note?.build === BUILD ? note.accounts : []);
  }

  has(print: number): boolean {
    return this.#packed.has(print);
  }

  get(print: number, edits: ReadonlyMap<number, Edit>): ChangeAttribution | undefined {
    const packed = this.#packed.get(print);
    return packed && unpack(packed, edits);
  }

  endsOf(print: number): Ends | undefined {
    return this.#packed.get(print)?.ends;
  }

  add(print: number, account: ChangeAttribution, ends: Ends): void {
    if (this.has(print)) return;
    this.#packed.set(print, pack(account, ends));
    this.#isChanged = true;
  }

  /** `current` are the prints of the file's changes as they are now. */
  save(current: ReadonlySet<number>): void {
    if (!this.#isChanged) return;
    const all = [...this.#packed];
    const spare = all.filter(([print]) => !current.has(print)).slice(-this.#mostSpare);
    const accounts = [...spare, ...all.filter(([print]) => current.has(print))];
    writeValue(this.#snapshot.store, WORKINGS, this.#key, { build: BUILD, accounts });
    this.#isChanged = false;
  }
}

function pack({ matches, reformatted, mayBeRenamed }: ChangeAttribution, ends: Ends): Packed {
  const claims: Packed['claims'] = [];
  const places = new Map<LineMatch, number>();
  const placeOf = (claim: LineMatch | undefined): number =>
    claim
      ? entry(places, claim, () => claims.push([claim.actor, claim.confidence, claim.basis, claim.edit.id]) - 1)
      : -1;
  return {
    ends,
    mayBeRenamed,
    claims,
    added: toRuns(matches.added, placeOf),
    removed: toRuns(matches.removed, placeOf),
    reformatted: toRuns(reformatted, (source, index) => source - index),
    rest: placeOf(matches.rest),
    latest: placeOf(matches.latest),
    personMayBeLast: matches.personMayBeLast,
    usage: [...matches.usage].map(([{ id }, { whole, lines }]) => (whole ? [id] : [id, [...lines]])),
    matchedWeight: matches.matchedWeight,
  };
}

function unpack(packed: Packed, edits: ReadonlyMap<number, Edit>): ChangeAttribution {
  const editOf = (id: number): Edit => edits.get(id) as Edit;
  const claims = packed.claims.map(([actor, confidence, basis, id]) => ({
    actor,
    confidence,
    basis,
    edit: editOf(id),
  }));
  const claimAt = (place: number): LineMatch => claims[place] as LineMatch;
  const usage = packed.usage.map(([id, lines]): [Edit, EditUsage] => [
    editOf(id),
    { whole: !lines, lines: new Map(lines) },
  ]);
  // Of most changes, only the usage are asked for.
  let added: Map<number, LineMatch> | undefined;
  let removed: Map<number, LineMatch> | undefined;
  return {
    mayBeRenamed: packed.mayBeRenamed,
    reformatted: fromRuns(packed.reformatted, (shift, index) => index + shift),
    matches: {
      get added() {
        added ??= fromRuns(packed.added, claimAt);
        return added;
      },
      get removed() {
        removed ??= fromRuns(packed.removed, claimAt);
        return removed;
      },
      rest: claims[packed.rest],
      latest: claims[packed.latest],
      personMayBeLast: packed.personMayBeLast,
      usage: new Map(usage),
      matchedWeight: packed.matchedWeight,
    },
  };
}

function toRuns<Item>(items: Map<number, Item>, numberOf: (item: Item, index: number) => number): Runs {
  const runs: Runs = [];
  let [first, count, value] = [0, 0, 0];
  items.forEach((item, index) => {
    const next = numberOf(item, index);
    if (index !== first + count || next !== value) {
      if (count) runs.push(first, count, value);
      [first, count, value] = [index, 0, next];
    }
    count++;
  });
  if (count) runs.push(first, count, value);
  return runs;
}

function fromRuns<Item>(runs: Runs, itemOf: (value: number, index: number) => Item): Map<number, Item> {
  const items = new Map<number, Item>();
  for (let at = 0; at < runs.length; at += 3) {
    const first = runs[at] as number;
    const end = first + (runs[at + 1] as number);
    for (let index = first; index < end; index++) items.set(index, itemOf(runs[at + 2] as number, index));
  }
  return items;
}
