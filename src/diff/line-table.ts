import { hashOf } from '../util/hash.ts';
import { splitLines } from '../util/text.ts';

/** A line of a file or an edit, with what is needed to compare it. */
export interface Line {
  /** As written, without its LF. */
  readonly text: string;
  /** Equal for equal texts. Ids from different `LineTable`s cannot be compared. */
  readonly exactId: number;
  /** Equal for lines that differ only in layout. */
  readonly id: number;
  /** The text without anything a formatter would change. Joined up, it is the same however the lines are wrapped. */
  readonly normalized: string;
  /** False for blank lines and lone punctuation. */
  readonly hasWords: boolean;
  /** Cached by `weightOf`. */
  weight: number | undefined;
  /** Cached by `hashOfLine`. */
  hash: number | undefined;
  /** Cached by `similarity`. */
  tokens: ReadonlySet<string> | undefined;
}

// Classes of Unicode characters take milliseconds to compile, so they are kept for the text that needs them.
export const NOT_ASCII = /[\x80-\uffff]/;
const ASCII_WORD = /[a-z\d]/i;
const WORD = /[\p{L}\p{N}]/u;
const PROSE = /\.(md|mdx|markdown)$/i;

/** Interns the lines of one file's history: equal texts give the same `Line`. */
export class LineTable {
  readonly #exactIds = new Map<string, number>();
  readonly #ids = new Map<string, number>();
  // Indexed by `exactId`.
  readonly #texts: string[] = [];
  readonly #lines: (Line | undefined)[] = [];
  readonly #prose: boolean;

  constructor(path: string) {
    this.#prose = PROSE.test(path);
  }

  line(text: string): Line {
    return this.#lineAt(this.exactIdOf(text));
  }

  lines(text: string): Line[] {
    return splitLines(text).map((line) => this.line(line));
  }

  linesAt(exactIds: readonly number[]): Line[] {
    return exactIds.map((exactId) => this.#lineAt(exactId));
  }

  normalized(text: string): string {
    const bare = text.replace(/[\s,;]+|\((?!\))|(?<!\()\)/g, '');
    // Looking is far quicker than replacing nothing.
    const straight = /['‘’“”\\]/.test(bare) ? bare.replace(/\\?['"‘’“”]/g, '"') : bare;
    const quoted = straight.includes('":') ? straight.replace(/"(\w+)":/g, '$1:') : straight;
    // Markdown formatters swap the marks for emphasis and bullets, and pad tables with dashes.
    return this.#prose ? quoted.replace(/[*_\\-]+/g, '') : quoted;
  }

  exactIdOf(text: string): number {
    let exactId = this.#exactIds.get(text);
    if (exactId === undefined) {
      exactId = this.#texts.push(text) - 1;
      this.#exactIds.set(text, exactId);
      this.#lines.push(undefined);
    }
    return exactId;
  }

  #lineAt(exactId: number): Line {
    return this.#lines[exactId] ?? this.#make(exactId);
  }

  #make(exactId: number): Line {
    const text = this.#texts[exactId] as string;
    const normalized = this.normalized(text);
    const hasWords = ASCII_WORD.test(normalized) || (NOT_ASCII.test(normalized) && WORD.test(normalized));
    const key = keyOf(text, normalized, hasWords);
    let id = this.#ids.get(key);
    if (id === undefined) {
      id = this.#ids.size;
      this.#ids.set(key, id);
    }
    const line = {
      text,
      exactId,
      id,
      normalized,
      hasWords,
      weight: hasWords ? undefined : 0,
      hash: undefined,
      tokens: undefined,
    };
    this.#lines[exactId] = line;
    return line;
  }
}

/** A set of line ids. Quicker to make than a `Set`, when they are those of a whole file. */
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
export function hashOfLine(line: Line): number {
  line.hash ??= hashOf(keyOf(line.text, line.normalized, line.hasWords)) % 2 ** 30;
  return line.hash;
}

/** Without words, the brackets are all that tells `)` from a blank line. */
function keyOf(text: string, normalized: string, hasWords: boolean): string {
  return hasWords ? normalized : text.replace(/[\s,;]+/g, '');
}

export function idsOf(lines: readonly Line[]): number[] {
  return lines.map((line) => line.id);
}

/** The item at an index that is known to be in range. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}
