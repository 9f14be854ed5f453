import fs from 'node:fs';
import { hashOf } from '../util/hash.ts';
import type { Fields } from './json.ts';
import { parseObject, parseRecords, type Records } from './records.ts';

/** The limit is ten times the longest line seen in a real transcript. */
export const MAX_LINE_BYTES = 32 * 2 ** 20;

const CHUNK_BYTES = 2 ** 18;
const ONE_LINE_CHUNK_BYTES = 2 ** 14;
const NEWLINE = 10;
const FINGERPRINT_BYTES = 1024;

/** A log's file descriptor, or the log's bytes where it is not a plain file. */
export type OpenLog = number | Buffer;

export interface LogLine {
  /**
   * The bytes have no newline, and are valid only until the next line is asked for. They are null when the line is too
   * long.
   */
  bytes: Buffer | null;
  /** The offsets at which this line and the next one start. */
  start: number;
  end: number;
  /** False for a last line with no newline, which its writer may not have finished. */
  complete: boolean;
}

export interface LineOptions {
  longest?: number;
  /** How many bytes to read at a time. */
  chunk?: number;
}

/**
 * Opens the log at a path, calls `use` with it, and closes it. Bytes that are already at hand are passed on as they
 * are.
 */
export function withLog<Result>(source: string | Buffer, use: (file: OpenLog) => Result): Result {
  if (typeof source !== 'string') return use(source);
  const file = fs.openSync(source, 'r');
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

export function sizeOf(file: OpenLog): number {
  return typeof file === 'number' ? fs.fstatSync(file).size : file.length;
}

function readInto(buffer: Buffer, file: OpenLog, start: number): Buffer {
  if (typeof file !== 'number') return file.subarray(start, start + buffer.length);
  return buffer.subarray(0, fs.readSync(file, buffer, 0, buffer.length, start));
}

/** Yields the lines of an open log from the offset `from` on. Memory is bounded by the longest line that is allowed. */
export function* readLines(file: OpenLog, from: number, options: LineOptions = {}): Generator<LogLine> {
  const { longest = MAX_LINE_BYTES, chunk = Math.max(1, Math.min(CHUNK_BYTES, sizeOf(file) - from + 1)) } = options;
  const buffer = Buffer.allocUnsafe(chunk);
  let start = from;
  let position = from;
  const lineUpTo = (stop: number, view: Buffer, complete: boolean): LogLine => {
    const length = stop - start;
    // A line that began in an earlier chunk is read again in one piece, so that one too long is never held.
    const read = (): Buffer =>
      start >= position ? view.subarray(start - position, stop - position) : readBytes(file, start, length);
    return { bytes: length > longest ? null : read(), start, end: stop + Number(complete), complete };
  };
  for (;;) {
    const view = readInto(buffer, file, position);
    if (view.length === 0) break;
    for (let at = view.indexOf(NEWLINE); at >= 0; at = view.indexOf(NEWLINE, at + 1)) {
      const line = lineUpTo(position + at, view, true);
      yield line;
      start = line.end;
    }
    position += view.length;
  }
  if (start < position) yield lineUpTo(position, buffer, false);
}

/** Yields the JSON records on each line. A last line counts as complete once it parses, with or without its newline. */
export function* readRecordLines(
  file: OpenLog,
  from = 0,
  parse = parseRecords,
): Generator<Records & Pick<LogLine, 'start' | 'end'>> {
  for (const { bytes, start, end, complete } of readLines(file, from)) {
    if (!complete && !(bytes && parseObject(bytes))) return;
    const { records, damaged } = bytes ? parse(bytes) : { records: [], damaged: true };
    yield { records, damaged, start, end };
  }
}

/** Returns the records on the line that starts at an offset. */
export function readRecordsAt(file: OpenLog, offset: number): Fields[] {
  const [line] = readLines(file, offset, { chunk: ONE_LINE_CHUNK_BYTES });
  return line?.bytes ? parseRecords(line.bytes).records : [];
}

/** Reads `length` bytes, or fewer when the file ends first. */
export function readBytes(file: OpenLog, start: number, length: number): Buffer {
  return readInto(Buffer.allocUnsafe(length), file, start);
}

/** Hashes the two ends of the bytes before `offset`. The hash changes when the file is cut short or replaced. */
export function hashEnds(file: OpenLog, offset: number): string {
  const length = Math.min(offset, FINGERPRINT_BYTES);
  return [0, offset - length].map((start) => hashOf(readBytes(file, start, length).toString('latin1'))).join(' ');
}

/** Whether the log still begins with what had been read of it. */
export function hasOnlyGrown(file: OpenLog, read: { offset: number; fingerprint: string | null }): boolean {
  return sizeOf(file) >= read.offset && read.fingerprint === hashEnds(file, read.offset);
}
