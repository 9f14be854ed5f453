import { concat } from '../util/collections.ts';
import type { Line } from './line-table.ts';
import { type DiffRange, diffRangesOf, matchIds } from './patience.ts';
import type { Version } from './version-reader.ts';

/** The lines before and after a change, and what several steps need to know of their difference. */
export class TextDiff {
  readonly old: Version;
  readonly now: Version;
  /** The ranges that differ in any way, layout included. */
  readonly gaps: readonly DiffRange[];

  constructor(old: Version, now: Version) {
    this.old = old;
    this.now = now;
    this.gaps = diffRangesOf(matchIds(old.exactIds, now.exactIds), old.exactIds.length);
  }

  get before(): readonly Line[] {
    return this.old.lines;
  }

  get after(): readonly Line[] {
    return this.now.lines;
  }

  added(): Line[] {
    return concat(this.gaps.map(([, , start, end]) => this.now.slice(start, end)));
  }

  removed(): Line[] {
    return concat(this.gaps.map(([start, end]) => this.old.slice(start, end)));
  }
}
