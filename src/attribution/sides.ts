import { concat } from '../model/collections.ts';
import { printOfNumbers } from '../model/print.ts';
import type { Line, LineTable } from './lines.ts';
import { gapsOf, matchSerials, type Serials, type Span } from './sequences.ts';

/** One text of a file. Most changes that no edit bears on need only their changed lines made. */
export class Version {
  readonly serials: Serials;
  readonly print: number;
  readonly #table: LineTable;
  #lines: Line[] | undefined;

  constructor(table: LineTable, text: string) {
    this.#table = table;
    this.serials = table.serialsOfVersion(text);
    this.print = printOfNumbers([text.length, table.printOf(this.serials)]);
  }

  get lines(): readonly Line[] {
    this.#lines ??= this.#table.linesAt(this.serials);
    return this.#lines;
  }

  slice(start: number, end: number): Line[] {
    return this.#table.linesAt(this.serials.slice(start, end));
  }
}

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
