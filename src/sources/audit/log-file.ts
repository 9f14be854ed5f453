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

/** Of a log that has to be decoded whole. */
export const MAX_DECODED_BYTES = 128 * 2 ** 20;
const GZIP = 0x1f8b;
/** Windows PowerShell's `>>` writes UTF-16. */
const BYTE_ORDER_MARKS = new Map([
  [0xfffe, 'utf-16le'],
  [0xfeff, 'utf-16be'],
]);

/** Null for one that is too large to decode. */
export function logFileOf(descriptor: number): LogFile | null {
  const { size } = fs.fstatSync(descriptor);
  const magic = magicOf(readBytes(descriptor, 0, 2));
  if (magic !== GZIP && !BYTE_ORDER_MARKS.has(magic)) {
    return {
      length: size,
      read: (start, length) => readBytes(descriptor, start, Math.max(0, Math.min(length, size - start))),
      fingerprint: (offset) => fingerprintOf(descriptor, offset),
    };
  }
  const bytes = size > MAX_DECODED_BYTES ? null : decoded(readBytes(descriptor, 0, size));
  if (!bytes) return null;
  return {
    length: bytes.length,
    read: (start, length) => bytes.subarray(start, start + length),
    fingerprint: () => null,
  };
}

function decoded(stored: Buffer): Buffer | null {
  const bytes = magicOf(stored) === GZIP ? unzipped(stored) : stored;
  if (!bytes) return null;
  const encoding = BYTE_ORDER_MARKS.get(magicOf(bytes));
  return encoding ? Buffer.from(new TextDecoder(encoding).decode(bytes)) : bytes;
}

function unzipped(stored: Buffer): Buffer | null {
  try {
    // The flush setting keeps what is there of a copy that is still being compressed.
    return gunzipSync(stored, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_DECODED_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return null;
    throw error;
  }
}

function magicOf(bytes: Buffer): number {
  return bytes.length < 2 ? 0 : bytes.readUInt16BE();
}
