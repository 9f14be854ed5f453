import fs from 'node:fs';
import { constants, gunzipSync } from 'node:zlib';
import { fingerprintOf, readBytes } from '../lines.ts';

/** A log as UTF-8 bytes, however it is stored. */
export interface LogFile {
  length: number;
  read(start: number, length: number): Buffer;
  /** Null for a log that is decoded whole, and so is read from its start each time that it changes. */
  fingerprint(offset: number): string | null;
}

const LARGEST_DECODED = 2 ** 29 - 2 ** 10;
const GZIP = 0x1f8b;
/** Windows PowerShell's `>>` writes UTF-16. */
const BYTE_ORDER_MARKS = new Map([
  [0xfffe, 'utf-16le'],
  [0xfeff, 'utf-16be'],
]);

export function logFileOf(descriptor: number): LogFile {
  const { size } = fs.fstatSync(descriptor);
  const magic = magicOf(readBytes(descriptor, 0, 2));
  if (magic !== GZIP && !BYTE_ORDER_MARKS.has(magic)) {
    return {
      length: size,
      read: (start, length) => readBytes(descriptor, start, Math.max(0, Math.min(length, size - start))),
      fingerprint: (offset) => fingerprintOf(descriptor, offset),
    };
  }
  const bytes = decoded(readBytes(descriptor, 0, size));
  return {
    length: bytes.length,
    read: (start, length) => bytes.subarray(start, start + length),
    fingerprint: () => null,
  };
}

function decoded(stored: Buffer): Buffer {
  // The flush setting keeps what is there of a copy that is still being compressed.
  const options = { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: LARGEST_DECODED };
  const bytes = magicOf(stored) === GZIP ? gunzipSync(stored, options) : stored;
  const encoding = BYTE_ORDER_MARKS.get(magicOf(bytes));
  return encoding ? Buffer.from(new TextDecoder(encoding).decode(bytes)) : bytes;
}

function magicOf(bytes: Buffer): number {
  return bytes.length < 2 ? 0 : bytes.readUInt16BE();
}
