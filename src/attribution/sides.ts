import { concat } from '../model/collections.ts';
import type { Line } from './lines.ts';
import { gapsOf, matchSerials, type Span } from './sequences.ts';
import type { Version } from './versions.ts';

/** The lines before and after a change, and what several steps need to know of their difference. */
export class Sides {
  readonly old: Version;
  readonly now: Version;
  /** The stretches that differ in any way, layout included. */
  readonly gaps: readonly Span[];

  constructor(old: Version, now: Version) {
    this.old = old;
    this.now = now;
    this.gaps = gapsOf(matchSerials(old.serials, now.serials), old.serials.length);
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
