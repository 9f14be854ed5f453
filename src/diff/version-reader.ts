import { entry } from '../util/collections.ts';
import type { Line, LineTable } from './line-table.ts';
import type { LineIds } from './patience.ts';

/** Shorter lines recur too often to show where in a file they are. */
const MIN_LANDMARK_CHARS = 8;
const MAX_STRIDE_LINES = 256;

/** One version of a file. Its `Line`s are made on demand: most changes need only those that differ. */
export class Version {
  readonly exactIds: LineIds;
  readonly #table: LineTable;
  #lines: Line[] | undefined;

  constructor(table: LineTable, exactIds: LineIds) {
    this.#table = table;
    this.exactIds = exactIds;
  }

  get lines(): readonly Line[] {
    this.#lines ??= this.#table.linesAt(this.exactIds);
    return this.#lines;
  }

  slice(start: number, end: number): Line[] {
    return this.#table.linesAt(this.exactIds.slice(start, end));
  }
}

/** Reads the texts of one file. Most of each is as in the one before, which saves splitting it and looking lines up. */
export class VersionReader {
  readonly #table: LineTable;
  /** By length, which is quicker to look up than the text. */
  readonly #versions = new Map<number, { text: string; version: Version }[]>();
  /** By `exactId`: the line's index in the last text that had it. */
  readonly #lastIndexes: number[] = [];
  #text = '';
  #exactIds: number[] = [];
  /** Where each line of that text starts, and where the last one ends. */
  #starts = [0];

  constructor(table: LineTable) {
    this.#table = table;
  }

  read(text: string): Version {
    const sameLength = entry(this.#versions, text.length, () => []);
    const known = sameLength.find((one) => one.text === text);
    if (known) return known.version;
    this.#moveTo(text);
    const version = new Version(this.#table, this.#exactIds);
    sameLength.push({ text, version });
    return version;
  }

  #moveTo(whole: string): void {
    const text = whole === '' || whole.endsWith('\n') ? whole : `${whole}\n`;
    const exactIds: number[] = [];
    const starts = [0];
    for (let at = 0, next = 0, stride = 1; at < text.length; ) {
      const end = Math.min(next + stride, this.#exactIds.length);
      const from = this.#starts[next] as number;
      const to = this.#starts[end] as number;
      if (end > next && text.slice(at, at + to - from) === this.#text.slice(from, to)) {
        for (; next < end; next++) {
          exactIds.push(this.#exactIds[next] as number);
          starts.push(at - from + (this.#starts[next + 1] as number));
        }
        at += to - from;
        stride = Math.min(4 * stride, MAX_STRIDE_LINES);
      } else if (stride > 1) stride /= 4;
      else {
        const piece = text.slice(at, text.indexOf('\n', at));
        const exactId = this.#table.exactIdOf(piece);
        while (this.#lastIndexes.length <= exactId) this.#lastIndexes.push(-1);
        const lastIndex = this.#lastIndexes[exactId] as number;
        if (piece.length >= MIN_LANDMARK_CHARS && lastIndex >= 0 && this.#exactIds[lastIndex] === exactId)
          next = lastIndex + 1;
        at += piece.length + 1;
        exactIds.push(exactId);
        starts.push(at);
      }
    }
    this.#text = text;
    this.#exactIds = exactIds;
    this.#starts = starts;
    for (let index = 0; index < exactIds.length; index++) this.#lastIndexes[exactIds[index] as number] = index;
  }
}
