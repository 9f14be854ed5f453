import { printOf } from '../model/print.ts';
import { splitLines } from '../model/text.ts';

/** A line of a file or an edit, with what is needed to compare it. */
export interface Line {
  /** As written, without its LF. */
  readonly text: string;
  /** Equal for equal texts. Serials and ids from different `LineTable`s cannot be compared. */
  readonly serial: number;
  /** Equal for lines that differ only in layout. */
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
  readonly #serials = new Map<string, number>();
  readonly #ids = new Map<string, number>();
  // These go by serial.
  readonly #texts: string[] = [];
  readonly #lines: (Line | undefined)[] = [];
  readonly #prose: boolean;

  constructor(path: string) {
    this.#prose = PROSE.test(path);
  }

  line(text: string): Line {
    return this.#lineAt(this.serialOf(text));
  }

  lines(text: string): Line[] {
    return splitLines(text).map((line) => this.line(line));
  }

  linesAt(serials: readonly number[]): Line[] {
    return serials.map((serial) => this.#lineAt(serial));
  }

  essence(text: string): string {
    const bare = text.replace(/[\s,;]+|\((?!\))|(?<!\()\)/g, '');
    // Looking is far quicker than replacing nothing.
    const straight = /['‘’“”\\]/.test(bare) ? bare.replace(/\\?['"‘’“”]/g, '"') : bare;
    const quoted = straight.includes('":') ? straight.replace(/"(\w+)":/g, '$1:') : straight;
    // Markdown formatters swap the marks for emphasis and bullets, and pad tables with dashes.
    return this.#prose ? quoted.replace(/[*_\\-]+/g, '') : quoted;
  }

  serialOf(text: string): number {
    let serial = this.#serials.get(text);
    if (serial === undefined) {
      serial = this.#texts.push(text) - 1;
      this.#serials.set(text, serial);
      this.#lines.push(undefined);
    }
    return serial;
  }

  #lineAt(serial: number): Line {
    return this.#lines[serial] ?? this.#make(serial);
  }

  #make(serial: number): Line {
    const text = this.#texts[serial] as string;
    const essence = this.essence(text);
    const wordy = ASCII_WORD.test(essence) || (NOT_ASCII.test(essence) && WORD.test(essence));
    const key = keyOf(text, essence, wordy);
    let id = this.#ids.get(key);
    if (id === undefined) {
      id = this.#ids.size;
      this.#ids.set(key, id);
    }
    const line = { text, serial, id, essence, wordy, weight: wordy ? undefined : 0, print: undefined };
    this.#lines[serial] = line;
    return line;
  }
}

/** Some ids of lines. Quicker to make than a `Set`, when they are those of a whole file. */
export class IdSet {
  readonly #members: Uint8Array;

  constructor(ids: readonly number[]) {
    let highest = 0;
    for (let index = 0; index < ids.length; index++) highest = Math.max(highest, ids[index] as number);
    this.#members = new Uint8Array(highest + 1);
    for (let index = 0; index < ids.length; index++) this.#members[ids[index] as number] = 1;
  }

  has(id: number): boolean {
    return id < this.#members.length && this.#members[id] === 1;
  }
}

/** Like a line's id, but the same in every table. Enough to tell the lines of one edit apart. */
export function printOfLine(line: Line): number {
  line.print ??= printOf(keyOf(line.text, line.essence, line.wordy)) % 2 ** 30;
  return line.print;
}

/** Without words, the brackets are all that tells `)` from a blank line. */
function keyOf(text: string, essence: string, wordy: boolean): string {
  return wordy ? essence : text.replace(/[\s,;]+/g, '');
}

export function idsOf(lines: readonly Line[]): number[] {
  return lines.map((line) => line.id);
}

/** The item at an index that is known to be in range. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}
