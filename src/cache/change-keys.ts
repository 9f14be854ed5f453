import { changesRivalling, goesByTime, isOpenTo } from '../attribution/by-time.ts';
import { ancestorsOf, type Candidate, type Change, hasText } from '../attribution/change.ts';
import { HASH_RANGE, hashNumbers, hashOfName } from '../util/hash.ts';

/**
 * What the account of each change of a file is made from. That tells whether an account kept from an earlier run still
 * holds, and which texts it takes to make the others.
 */
export class Inputs {
  readonly #changes: readonly Change[];
  readonly #edits: readonly Candidate[];
  readonly #byTime: readonly Candidate[];
  readonly #firstText: number;

  /** As for a `FileAttributor`. */
  constructor(changes: readonly Change[], edits: readonly Candidate[]) {
    this.#changes = changes;
    this.#edits = edits;
    this.#byTime = edits.filter(goesByTime);
    this.#firstText = edits.reduce((first, edit) => (hasText(edit) ? Math.min(first, timeOf(edit)) : first), Infinity);
  }

  /** For each change, a print of all its inputs. */
  prints(): Map<Change, number> {
    const own = new Map(this.#changes.map((change) => [change, printOfChange(change)]));
    const firstEdit = this.#edits.reduce((first, edit) => Math.min(first, timeOf(edit)), Infinity);
    const editsBefore = runningTotal(this.#edits, timeOf, printOfEdit);
    // Which older changes are listed depends on the question, and none of them can hold an edit.
    const mayHoldEdit = (change: Change): boolean => latestOf(change) + 1000 > firstEdit;
    const changesBefore = runningTotal(
      this.#changes.filter(mayHoldEdit),
      (change) => change.authored,
      (change) => own.get(change) ?? 0,
    );
    const prints = new Map<Change, number>();
    const inherited = new Map<Change, number>();
    for (const change of this.#changes) {
      const parts = [
        own.get(change) ?? 0,
        editsBefore(latestOf(change) + 1000),
        changesBefore(Math.max(change.authored, change.committed) + 1),
        total(this.#rivalsOf(change), own),
        total(this.#ancestorsOf(change), inherited),
      ];
      const print = hashNumbers(parts);
      prints.set(change, print);
      if (mayHoldEdit(change)) inherited.set(change, print);
    }
    return prints;
  }

  /** The changes that are accounted for along with those `wanted`, when nothing is known. */
  withAncestors(wanted: readonly Change[]): Set<Change> {
    const all = new Set(wanted);
    for (const change of wanted) for (const ancestor of this.#ancestorsOf(change)) all.add(ancestor);
    return all;
  }

  /** The changes whose texts it takes to account for those `wanted`. */
  textsFor(wanted: readonly Change[], isKnown: (change: Change) => boolean): Set<Change> {
    const unknown = new Set(wanted.filter((change) => !isKnown(change)));
    // The loop meets what it adds: a copy of a change is not its ancestor, but may be that of one in between.
    for (const change of unknown)
      for (const ancestor of this.#ancestorsOf(change)) if (!isKnown(ancestor)) unknown.add(ancestor);
    for (const change of [...unknown]) for (const rival of this.#rivalsOf(change)) unknown.add(rival);
    return unknown;
  }

  #ancestorsOf(change: Change): Change[] {
    return this.#firstText < latestOf(change) + 1000 ? ancestorsOf(change, this.#changes) : [];
  }

  #rivalsOf(change: Change): Change[] {
    if (this.#byTime.length === 0) return [];
    return changesRivalling(
      this.#byTime.filter((edit) => isOpenTo(change, edit)),
      this.#changes,
    );
  }
}

function timeOf(edit: Candidate): number {
  return edit.timed ? edit.time : 0;
}

function latestOf({ authored, committed, modified }: Change): number {
  return Math.max(authored, committed, modified ?? 0);
}

function total(changes: readonly Change[], prints: ReadonlyMap<Change, number>): number {
  let sum = 0;
  for (let at = 0; at < changes.length; at++) sum = add(sum, prints.get(changes[at] as Change) ?? 0);
  return sum;
}

function add(sum: number, print: number): number {
  return sum + print < HASH_RANGE ? sum + print : sum + print - HASH_RANGE;
}

/** Makes a function that gives the total print of the items before a time. */
function runningTotal<Item>(
  items: readonly Item[],
  timeOf: (item: Item) => number,
  hashOf: (item: Item) => number,
): (end: number) => number {
  const sorted = items.toSorted((a, b) => timeOf(a) - timeOf(b));
  const times = sorted.map(timeOf);
  const totals = [0];
  for (const item of sorted) totals.push(add(totals.at(-1) ?? 0, hashOf(item)));
  // One question is close to the next, so the search goes on from where it was.
  let count = 0;
  return (end) => {
    while (count < times.length && (times[count] as number) < end) count++;
    while (count > 0 && (times[count - 1] as number) >= end) count--;
    return totals[count] ?? 0;
  };
}

/** An edit's path and content never change under its id. */
function printOfEdit(edit: Candidate): number {
  const { id, time, timed, outcome, strength, session, tool, logOwners, isRename, isElsewhere } = edit;
  const traits = [timed, outcome, strength, tool, logOwners, isRename, isElsewhere].join();
  return hashNumbers([id, time, hashOfName(session), hashOfName(traits)]);
}

function printOfChange(change: Change): number {
  const { print, kind, modified, author, byUser, committedByUser } = change;
  return hashNumbers([print, hashOfName([kind, modified, author, byUser, committedByUser].join())]);
}
