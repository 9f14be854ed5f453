import { idsOf, type Line, type LineTable } from './lines.ts';
import { gapsOf, matchSequences, type Span } from './sequences.ts';

/** One text of a file. Most changes that no edit bears on need only their changed lines made. */
export class Version {
  readonly texts: readonly string[];
  readonly #table: LineTable;
  #lines: Line[] | undefined;

  constructor(table: LineTable, texts: readonly string[]) {
    this.#table = table;
    this.texts = texts;
  }

  get lines(): readonly Line[] {
    this.#lines ??= this.#table.version(this.texts);
    return this.#lines;
  }

  slice(start: number, end: number): Line[] {
    return this.#lines?.slice(start, end) ?? this.texts.slice(start, end).map((text) => this.#table.line(text));
  }
}

/** The lines before and after a change, and what several steps need to know of their difference. */
export class Sides {
  readonly old: Version;
  readonly now: Version;
  /** The stretches that differ in any way, layout included. */
  readonly gaps: readonly Span[];
  #known: Set<number> | undefined;

  constructor(old: Version, now: Version) {
    this.old = old;
    this.now = now;
    this.gaps = gapsOf(matchSequences(old.texts, now.texts), old.texts.length);
  }

  get before(): readonly Line[] {
    return this.old.lines;
  }

  get after(): readonly Line[] {
    return this.now.lines;
  }

  /** The ids of the lines before the change. */
  get known(): ReadonlySet<number> {
    this.#known ??= new Set(idsOf(this.before));
    return this.#known;
  }

  added(): Line[] {
    return this.gaps.flatMap(([, , start, end]) => this.now.slice(start, end));
  }

  removed(): Line[] {
    return this.gaps.flatMap(([start, end]) => this.old.slice(start, end));
  }
}
