import { printOf } from '../model/print.ts';
import { splitLines } from '../model/text.ts';

/** A line of a file or an edit, with what is needed to compare it. */
export interface Line {
  /** As written, without its LF. */
  readonly text: string;
  /** Equal for lines that differ only in layout. Ids from different `LineTable`s cannot be compared. */
  readonly id: number;
  /** The text without anything a formatter would change. Joined up, it is the same however the lines are wrapped. */
  readonly essence: string;
  /** False for blank lines and lone punctuation. */
  readonly wordy: boolean;
  /** Kept by `weightOf`. */
  weight: number | undefined;
  /** Kept by `printOfLine`. */
  print: number | undefined;
}

// Classes of Unicode characters take milliseconds to compile, so they are kept for the text that needs them.
export const NOT_ASCII = /[\x80-\uffff]/;
const ASCII_WORD = /[a-z\d]/i;
const WORD = /[\p{L}\p{N}]/u;
const PROSE = /\.(md|mdx|markdown)$/i;

/** Makes each distinct line of one file's history once. */
export class LineTable {
  readonly #lines = new Map<string, Line>();
  readonly #ids = new Map<string, number>();
  readonly #prose: boolean;
  #lastVersion: Line[] = [];
  /** By id: where a line was last seen in a version. */
  readonly #places: number[] = [];

  constructor(path: string) {
    this.#prose = PROSE.test(path);
  }

  line(text: string): Line {
    let line = this.#lines.get(text);
    if (!line) {
      const essence = this.essence(text);
      const wordy = ASCII_WORD.test(essence) || (NOT_ASCII.test(essence) && WORD.test(essence));
      const key = keyOf({ text, essence, wordy });
      const id = this.#ids.get(key) ?? this.#ids.size;
      this.#ids.set(key, id);
      this.#places[id] ??= -1;
      line = { text, id, essence, wordy, weight: wordy ? undefined : 0, print: undefined };
      this.#lines.set(text, line);
    }
    return line;
  }

  lines(text: string): Line[] {
    return splitLines(text).map((line) => this.line(line));
  }

  /** Like `lines`, for a whole file. Most of it is as in the version read before, which saves looking each line up. */
  version(texts: readonly string[]): Line[] {
    const last = this.#lastVersion;
    let next = 0;
    this.#lastVersion = texts.map((piece) => {
      if (last[next]?.text === piece) return at(last, next++);
      const line = this.line(piece);
      const place = this.#places[line.id] ?? -1;
      if (line.wordy && last[place] === line) next = place + 1;
      return line;
    });
    for (let index = 0; index < this.#lastVersion.length; index++)
      this.#places[at(this.#lastVersion, index).id] = index;
    return this.#lastVersion;
  }

  essence(text: string): string {
    const bare = text.replace(/[\s,;]+|\((?!\))|(?<!\()\)/g, '');
    const quoted = /['"‘’“”]/.test(bare) ? bare.replace(/\\?['"‘’“”]/g, '"').replace(/"(\w+)":/g, '$1:') : bare;
    // Markdown formatters swap the marks for emphasis and bullets, and pad tables with dashes.
    return this.#prose ? quoted.replace(/[*_\\-]+/g, '') : quoted;
  }
}

/** Like a line's id, but the same in every table. Enough to tell the lines of one edit apart. */
export function printOfLine(line: Line): number {
  line.print ??= printOf(keyOf(line)) % 2 ** 30;
  return line.print;
}

/** Without words, the brackets are all that tells `)` from a blank line. */
function keyOf({ text, essence, wordy }: Pick<Line, 'text' | 'essence' | 'wordy'>): string {
  return wordy ? essence : text.replace(/[\s,;]+/g, '');
}

export function idsOf(lines: readonly Line[]): number[] {
  return lines.map((line) => line.id);
}

/** The item at an index that is known to be in range. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}
