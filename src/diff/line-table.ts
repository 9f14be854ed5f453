import { getOrInsert } from '../util/collections.ts';
import { hashOf } from '../util/hash.ts';
import { splitLines } from '../util/text.ts';

/** A line of a file or an edit, with what is needed to compare it. */
export interface Line {
  /** The line as it was written, without its LF. */
  readonly text: string;
  /** This id is equal for equal texts. Ids from different `LineTable`s cannot be compared. */
  readonly exactId: number;
  /** This id is equal for lines that differ only in layout. */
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
const IMPORTS_NAMES = /^\s*(?:import|from \S+ import|use \S+::\{).*,/;
const PROSE = /\.(md|mdx|markdown)$/i;

/** Interns the lines of one file's history: equal texts give the same `Line`. */
export class LineTable {
  readonly #lines = new Map<string, Line>();
  readonly #ids = new Map<string, number>();
  readonly #prose: boolean;

  constructor(path: string) {
    this.#prose = PROSE.test(path);
  }

  line(text: string): Line {
    return this.#lines.get(text) ?? this.#add(text);
  }

  lines(text: string): readonly Line[] {
    return splitLines(text).map((line) => this.line(line));
  }

  normalized(text: string): string {
    const bare = text.replace(/[\s,;]+|\((?!\))|(?<!\()\)/g, '');
    // Testing for curly or escaped quotes first is far quicker than a replacement that finds none.
    const straight = /['‘’“”\\]/.test(bare) ? bare.replace(/\\?['"‘’“”]/g, '"') : bare;
    const quoted = straight.includes('":') ? straight.replace(/"(\w+)":/g, '$1:') : straight;
    // Markdown formatters swap the marks for emphasis and bullets, and pad tables with dashes.
    return this.#prose ? quoted.replace(/[*_\\-]+/g, '') : quoted;
  }

  #add(text: string): Line {
    const normalized = this.normalized(text);
    const hasWords = ASCII_WORD.test(normalized) || (NOT_ASCII.test(normalized) && /[\p{L}\p{N}]/u.test(normalized));
    const key = makeLayoutKey(text, normalized, hasWords);
    const id = getOrInsert(this.#ids, key, () => this.#ids.size);
    const line: Line = {
      text,
      exactId: this.#lines.size,
      id,
      normalized,
      hasWords,
      weight: hasWords ? undefined : 0,
      hash: undefined,
      tokens: undefined,
    };
    this.#lines.set(text, line);
    return line;
  }
}

/**
 * Returns a hash that ignores layout, as a line's `id` does, but is the same in every table. It has enough bits to tell
 * the lines of one edit apart.
 */
export function hashOfLine(line: Line): number {
  line.hash ??= hashOf(makeLayoutKey(line.text, line.normalized, line.hasWords)) % 2 ** 30;
  return line.hash;
}

function makeLayoutKey(text: string, normalized: string, hasWords: boolean): string {
  // Without words, the brackets are all that tells `)` from a blank line.
  if (!hasWords) return text.replace(/[\s,;]+/g, '');
  // Formatters sort the names in an import.
  return IMPORTS_NAMES.test(text)
    ? text
        .split(/[\s,;'"(){}]+/)
        .filter(Boolean)
        .sort()
        .join(' ')
    : normalized;
}

export function idsOf(lines: readonly Line[]): number[] {
  return lines.map((line) => line.id);
}

/** The item at an index that is known to be in range. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  return items[index] as Item;
}
