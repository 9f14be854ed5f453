import type { Line } from './line-table.ts';
import { type DiffRange, findDiffRanges, matchIds } from './patience.ts';

/** The lines before and after a change, and where they differ. */
export class TextDiff {
  readonly before: readonly Line[];
  readonly after: readonly Line[];
  /** The ranges that differ in any way, layout included. */
  readonly ranges: readonly DiffRange[];

  constructor(before: readonly Line[], after: readonly Line[]) {
    const idOf = (line: Line): number => line.exactId;
    this.before = before;
    this.after = after;
    this.ranges = findDiffRanges(matchIds(before.map(idOf), after.map(idOf)), before.length);
  }

  added(): Line[] {
    return this.ranges.flatMap(([, , start, end]) => this.after.slice(start, end));
  }

  removed(): Line[] {
    return this.ranges.flatMap(([start, end]) => this.before.slice(start, end));
  }

  /** Returns the lines of either text that differ, and the lines of the new text within `distance` of a difference. */
  around(distance: number): Line[] {
    return this.ranges.flatMap(([oldStart, oldEnd, start, end]) =>
      this.after.slice(Math.max(0, start - distance), end + distance).concat(this.before.slice(oldStart, oldEnd)),
    );
  }
}
