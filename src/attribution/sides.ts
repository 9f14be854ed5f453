import { idsOf, type Line } from './lines.ts';
import { gapsOf, matchSequences, type Span } from './sequences.ts';

/** The lines before and after a change, and what several steps need to know of their difference. */
export class Sides {
  readonly before: readonly Line[];
  readonly after: readonly Line[];
  /** The stretches that differ in any way, layout included. */
  readonly gaps: readonly Span[];
  #known: Set<number> | undefined;

  constructor(before: readonly Line[], after: readonly Line[]) {
    this.before = before;
    this.after = after;
    this.gaps = gapsOf(matchSequences(before, after), before.length);
  }

  /** The ids of the lines before the change. */
  get known(): ReadonlySet<number> {
    this.#known ??= new Set(idsOf(this.before));
    return this.#known;
  }

  added(): Line[] {
    return this.gaps.flatMap(([, , start, end]) => this.after.slice(start, end));
  }

  removed(): Line[] {
    return this.gaps.flatMap(([start, end]) => this.before.slice(start, end));
  }
}
