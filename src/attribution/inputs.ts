import { PRINT_RANGE, printOf } from '../model/print.ts';
import { changesRivalling, isOpenTo, reachesUnseen } from './by-time.ts';
import { ancestorsOf, type Candidate, type Change, hasText, precedes } from './change.ts';

/**
 * What the account of each change of a file is made from. That tells whether an account kept from an earlier run still
 * holds, and which texts it takes to make the others.
 */
export class Inputs {
  readonly #changes: readonly Change[];
  readonly #edits: readonly Candidate[];
  readonly #byTime: readonly Candidate[];
  readonly #firstText: number;

  /** As for a `FileHistory`. */
  constructor(changes: readonly Change[], edits: readonly Candidate[]) {
    this.#changes = changes;
    this.#edits = edits;
    this.#byTime = edits.filter((edit) => edit.timed && reachesUnseen(edit));
    this.#firstText = edits.reduce((first, edit) => (hasText(edit) ? Math.min(first, timeOf(edit)) : first), Infinity);
  }

  /** For each change, a print of all its inputs. */
  prints(): Map<Change, number> {
    const editPrints = this.#edits.map(printOfEdit);
    const own = new Map(this.#changes.map((change) => [change, printOfChange(change)]));
    const firstEdit = this.#edits.reduce((first, edit) => Math.min(first, timeOf(edit)), Infinity);
    // Which older changes are listed depends on the question, and none of them can hold an edit.
    const recent = this.#changes.filter((change) => change.committed + 1000 > firstEdit);
    const prints = new Map<Change, number>();
    for (const change of this.#changes) {
      const earlier = recent.filter((other) => other.authored <= Math.max(change.authored, change.committed));
      const parts = [
        own.get(change),
        total(editPrints.filter((_, index) => precedes(this.#edits[index] as Candidate, latestOf(change)))),
        total(earlier.map((other) => own.get(other))),
        total(this.#rivalsOf(change).map((other) => own.get(other))),
        total(this.#ancestorsOf(change).map((other) => prints.get(other))),
      ];
      prints.set(change, printOf(parts.join()));
    }
    return prints;
  }

  /** The changes whose texts it takes to account for those `wanted`. */
  textsFor(wanted: readonly Change[], isKnown: (change: Change) => boolean): Set<Change> {
    const unknown = new Set(wanted.filter((change) => !isKnown(change)));
    for (const change of [...unknown])
      for (const ancestor of this.#ancestorsOf(change)) if (!isKnown(ancestor)) unknown.add(ancestor);
    for (const change of [...unknown]) for (const rival of this.#rivalsOf(change)) unknown.add(rival);
    return unknown;
  }

  #ancestorsOf(change: Change): Change[] {
    return this.#firstText < latestOf(change) + 1000 ? ancestorsOf(change, this.#changes) : [];
  }

  #rivalsOf(change: Change): Change[] {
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

function total(prints: readonly (number | undefined)[]): number {
  return prints.reduce((sum: number, print) => (sum + (print ?? 0)) % PRINT_RANGE, 0);
}

/** An edit's content never changes under its id. */
function printOfEdit(edit: Candidate): number {
  const { id, event, path, time, timed, outcome, strength, session, tool, keepers, isRename, isElsewhere } = edit;
  return printOf(
    [id, event, path, time, timed, outcome, strength, session, tool, keepers, isRename, isElsewhere].join(),
  );
}

function printOfChange(change: Change): number {
  const { name, kind, modified, author, byUser, committedByUser } = change;
  return printOf([name, kind, modified, author, byUser, committedByUser].join());
}
