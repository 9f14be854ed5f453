import { parseJson } from '../util/json.ts';
import { type Fields, isFields } from './json.ts';

export interface Records {
  records: Fields[];
  /** True when some of the line had to be thrown away. */
  damaged: boolean;
}

/** Deeper records are skipped as damaged. Real ones stay under 20. */
const MAX_NESTING = 200;
/** Lines up to this size cannot strain the parser, and are not checked. */
export const SAFE_BYTES = 2 ** 20;
/**
 * The most objects, arrays and members that a record may have in all. Each takes far more memory parsed than written.
 */
const MAX_VALUES = 1_000_000;
const MAX_RECORDS = 1000;
const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET, COMMA] = Buffer.from('"\\{}[],');

/**
 * Parses the JSON objects on one line of a log. There is one, unless its writer crashed or raced with another: then
 * whole records can be glued together, follow one that was cut off, or stand among NUL bytes.
 */
export function parseRecords(line: Buffer): Records {
  const record = parseObject(line);
  if (record) return { records: [record], damaged: false };

  const before: Fields[] = [];
  let start = skipBlanks(line, 0, 1);
  while (start < line.length && before.length < MAX_RECORDS) {
    const end = findObjectEnd(line, start);
    const next = end < 0 ? null : parseObject(line.subarray(start, end));
    if (!next) break;
    before.push(next);
    start = skipBlanks(line, end, 1);
  }
  // A cut can fall inside a string, so what follows it can only be found from the end.
  const after: Fields[] = [];
  let last = skipBlanks(line, line.length - 1, -1);
  while (last > start && after.length < MAX_RECORDS) {
    const first = findObjectStart(line, last, start);
    const next = first < 0 ? null : parseObject(line.subarray(first, last + 1));
    if (!next) break;
    after.unshift(next);
    last = skipBlanks(line, first - 1, -1);
  }
  return { records: [...before, ...after], damaged: start < line.length || line.includes(0) };
}

export function parseObject(bytes: Buffer): Fields | null {
  if (bytes.length > SAFE_BYTES && findObjectEnd(bytes, 0) < 0) return null;
  const value = parseJson(bytes.toString());
  return isFields(value) ? value : null;
}

/**
 * Returns the offset just past the object that opens at `start`, or -1 when the object never closes or exceeds a limit.
 */
function findObjectEnd(line: Buffer, start: number): number {
  if (line[start] !== OPEN_BRACE) return -1;
  let depth = 0;
  let values = 0;
  for (let at = start; at < line.length; at++) {
    const byte = line[at];
    if (byte === QUOTE) {
      for (at++; at < line.length && line[at] !== QUOTE; at++) if (line[at] === BACKSLASH) at++;
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      if (++depth > MAX_NESTING || ++values > MAX_VALUES) return -1;
    } else if (byte === COMMA) {
      if (++values > MAX_VALUES) return -1;
    } else if ((byte === CLOSE_BRACE || byte === CLOSE_BRACKET) && --depth === 0) return at + 1;
  }
  return -1;
}

/**
 * Returns the offset of the opening brace that belongs to the closing one at `last`, or -1 when there is none from
 * `floor` on.
 */
function findObjectStart(line: Buffer, last: number, floor: number): number {
  if (line[last] !== CLOSE_BRACE) return -1;
  let depth = 0;
  let inString = false;
  for (let at = last; at >= floor; at--) {
    const byte = line[at];
    if (byte === QUOTE) {
      let backslashes = 0;
      while (line[at - 1 - backslashes] === BACKSLASH) backslashes++;
      if (backslashes % 2 === 0) inString = !inString;
    } else if (inString) continue;
    else if (byte === CLOSE_BRACE || byte === CLOSE_BRACKET) depth++;
    else if ((byte === OPEN_BRACE || byte === OPEN_BRACKET) && --depth === 0) return at;
  }
  return -1;
}

/** Steps over white space, NUL bytes and a byte-order mark. */
function skipBlanks(line: Buffer, from: number, step: 1 | -1): number {
  let at = from === 0 && line.toString('utf8', 0, 3) === '\ufeff' ? 3 : from;
  while ((line[at] ?? 255) <= 32) at += step;
  return at;
}
