import { at, type Line } from './lines.ts';
import type { Sides } from './sides.ts';

/** One line of the draft. */
export interface Slot {
  line: Line;
  /** The lines after the change that this one became: none if it was removed, several if it was wrapped. */
  finals: number[];
  /** It is not a line of the text before the change. */
  isNew: boolean;
  /** Something changed at it or right beside it. */
  isDisturbed: boolean;
}

/** The changed text, from which edits are undone one by one until, with luck, it is the text before the change. */
export class Draft {
  slots: Slot[];
  readonly before: readonly Line[];
  /** The ids of the lines in `before`. */
  readonly known: ReadonlySet<number>;
  #joined: string | undefined;

  private constructor(slots: Slot[], before: readonly Line[], known: ReadonlySet<number>) {
    this.slots = slots;
    this.before = before;
    this.known = known;
  }

  static of({ before, after, gaps, known }: Sides): Draft {
    const slots = after.map((line, index) => ({ line, finals: [index], isNew: false, isDisturbed: false }));
    const draft = new Draft(slots, before, known);
    for (const [, , start, end] of gaps) {
      for (let index = start; index < end; index++) at(slots, index).isNew = true;
      draft.#disturb(start, end);
    }
    return draft;
  }

  copy(): Draft {
    return new Draft(
      this.slots.map(({ line, finals, isNew, isDisturbed }) => ({ line, finals, isNew, isDisturbed })),
      this.before,
      this.known,
    );
  }

  /** Puts `slots` in the place of those from `start` up to `end`. */
  splice(start: number, end: number, slots: Slot[]): void {
    // A call takes only so many arguments.
    if (slots.length < 10_000) this.slots.splice(start, end - start, ...slots);
    else this.slots = this.slots.slice(0, start).concat(slots, this.slots.slice(end));
    this.#joined = undefined;
    this.#disturb(start, start + slots.length);
  }

  isBack(): boolean {
    const { slots, before } = this;
    return slots.length === before.length && slots.every((slot, index) => slot.line.id === at(before, index).id);
  }

  text(prepare: (text: string) => string): string {
    this.#joined ??= prepare(`${this.slots.map((slot) => slot.line.text).join('\n')}\n`);
    return this.#joined;
  }

  #disturb(start: number, end: number): void {
    for (const slot of this.slots.slice(Math.max(0, start - 1), end + 1)) slot.isDisturbed = true;
  }
}
