import { idsOf, type Line } from '../../diff/line-table.ts';
import type { TextDiff } from '../../diff/text-diff.ts';
import { asPatchesShowIt } from './replay.ts';

/** One line of a `WorkingText`. Copies of a text share their lines, so a line is replaced rather than modified. */
export interface WorkingLine {
  readonly line: Line;
  /** The lines after the change that this one became: none if it was removed, several if it was wrapped. */
  readonly resultLines: number[];
  /** The text before the change does not have this line. */
  readonly isNew: boolean;
  /** Something changed at this line or right beside it. */
  readonly isNearChange: boolean;
}

/**
 * The changed text, to which edits are reverse-applied one by one until, with luck, it is the text before the change.
 */
export class WorkingText {
  lines: WorkingLine[];
  /** The id of each line. */
  ids: number[];
  readonly before: readonly Line[];
  readonly idsBefore: readonly number[];
  /** `idsBefore` as a set. */
  readonly idSetBefore: ReadonlySet<number>;
  #joined: string | undefined;

  private constructor({ lines, ids, before, idsBefore, idSetBefore }: Pick<WorkingText, 'lines' | 'ids' | Unchanging>) {
    this.lines = lines;
    this.ids = ids;
    this.before = before;
    this.idsBefore = idsBefore;
    this.idSetBefore = idSetBefore;
  }

  static of({ before, after, ranges }: TextDiff): WorkingText {
    const lines = after.map((line, index) => ({ line, resultLines: [index], isNew: false, isNearChange: false }));
    const idsBefore = idsOf(before);
    const working = new WorkingText({ lines, ids: idsOf(after), before, idsBefore, idSetBefore: new Set(idsBefore) });
    for (const [, , start, end] of ranges) {
      for (const workingLine of lines.slice(start, end)) workingLine.isNew = workingLine.isNearChange = true;
      working.#markNearChange(start, end);
    }
    return working;
  }

  copy(): WorkingText {
    return new WorkingText({ ...this, lines: this.lines.slice(), ids: this.ids.slice() });
  }

  /** Puts `lines` in the place of those from `start` up to `end`. */
  splice(start: number, end: number, lines: WorkingLine[]): void {
    this.lines = spliced(this.lines, start, end, lines);
    this.ids = spliced(
      this.ids,
      start,
      end,
      lines.map((workingLine) => workingLine.line.id),
    );
    this.#joined = undefined;
    this.#markNearChange(start, start + lines.length);
  }

  equalsBefore(): boolean {
    const { ids, idsBefore } = this;
    if (ids.length !== idsBefore.length) return false;
    for (let index = 0; index < ids.length; index++) if (ids[index] !== idsBefore[index]) return false;
    return true;
  }

  text(): string {
    this.#joined ??= asPatchesShowIt(`${this.lines.map((workingLine) => workingLine.line.text).join('\n')}\n`);
    return this.#joined;
  }

  #markNearChange(start: number, end: number): void {
    const { lines } = this;
    for (let index = Math.max(0, start - 1); index <= end && index < lines.length; index++) {
      const { line, resultLines, isNew, isNearChange } = lines[index] as WorkingLine;
      if (!isNearChange) lines[index] = { line, resultLines, isNew, isNearChange: true };
    }
  }
}

type Unchanging = 'before' | 'idsBefore' | 'idSetBefore';

function spliced<Item>(items: Item[], start: number, end: number, inserted: Item[]): Item[] {
  // Spreading a long list into `splice` would exceed the limit on a call's arguments.
  if (inserted.length >= 10_000) return items.slice(0, start).concat(inserted, items.slice(end));
  items.splice(start, end - start, ...inserted);
  return items;
}
