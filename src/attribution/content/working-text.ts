import { IdSet, idsOf, type Line } from '../../diff/line-table.ts';
import type { TextDiff } from '../../diff/text-diff.ts';

/** One line of the draft. Drafts share their slots, so one that has to change is replaced. */
export interface WorkingLine {
  readonly line: Line;
  /** The lines after the change that this one became: none if it was removed, several if it was wrapped. */
  readonly resultLines: number[];
  /** It is not a line of the text before the change. */
  readonly isNew: boolean;
  /** Something changed at it or right beside it. */
  readonly isDisturbed: boolean;
}

/** The changed text, from which edits are undone one by one until, with luck, it is the text before the change. */
export class WorkingText {
  slots: WorkingLine[];
  /** The id of each slot's line. */
  ids: number[];
  readonly before: readonly Line[];
  readonly idsBefore: readonly number[];
  /** The same, as a set. */
  readonly known: IdSet;
  #joined: string | undefined;

  private constructor({ slots, ids, before, idsBefore, known }: Pick<WorkingText, 'slots' | 'ids' | Unchanging>) {
    this.slots = slots;
    this.ids = ids;
    this.before = before;
    this.idsBefore = idsBefore;
    this.known = known;
  }

  static of({ before, after, gaps }: TextDiff): WorkingText {
    const slots = after.map((line, index) => ({ line, resultLines: [index], isNew: false, isDisturbed: false }));
    const idsBefore = idsOf(before);
    const draft = new WorkingText({ slots, ids: idsOf(after), before, idsBefore, known: new IdSet(idsBefore) });
    for (const [, , start, end] of gaps) {
      for (const slot of slots.slice(start, end)) slot.isNew = slot.isDisturbed = true;
      draft.#disturb(start, end);
    }
    return draft;
  }

  copy(): WorkingText {
    return new WorkingText({ ...this, slots: this.slots.slice(), ids: this.ids.slice() });
  }

  /** Puts `slots` in the place of those from `start` up to `end`. */
  splice(start: number, end: number, slots: WorkingLine[]): void {
    this.slots = spliced(this.slots, start, end, slots);
    this.ids = spliced(
      this.ids,
      start,
      end,
      slots.map((slot) => slot.line.id),
    );
    this.#joined = undefined;
    this.#disturb(start, start + slots.length);
  }

  isBack(): boolean {
    const { ids, idsBefore } = this;
    if (ids.length !== idsBefore.length) return false;
    for (let index = 0; index < ids.length; index++) if (ids[index] !== idsBefore[index]) return false;
    return true;
  }

  text(prepare: (text: string) => string): string {
    this.#joined ??= prepare(`${this.slots.map((slot) => slot.line.text).join('\n')}\n`);
    return this.#joined;
  }

  #disturb(start: number, end: number): void {
    const { slots } = this;
    for (let index = Math.max(0, start - 1); index <= end && index < slots.length; index++) {
      const { line, resultLines, isNew, isDisturbed } = slots[index] as WorkingLine;
      if (!isDisturbed) slots[index] = { line, resultLines, isNew, isDisturbed: true };
    }
  }
}

type Unchanging = 'before' | 'idsBefore' | 'known';

function spliced<Item>(items: Item[], start: number, end: number, inserted: Item[]): Item[] {
  // A call takes only so many arguments.
  if (inserted.length >= 10_000) return items.slice(0, start).concat(inserted, items.slice(end));
  items.splice(start, end - start, ...inserted);
  return items;
}
