import fs from 'node:fs';
import { constants, gunzipSync } from 'node:zlib';
import { decode, isUtf16 } from '../../util/text.ts';
import { hashEnds, readBytes } from '../lines.ts';

/** A log as UTF-8 bytes, however it is stored. */
export interface LogFile {
  length: number;
  read(start: number, length: number): Buffer;
  /** Returns null for a log that is decoded whole, and so is read from its start each time that it changes. */
  fingerprint(offset: number): string | null;
}

/** The size limit for a log that has to be decoded whole. */
export const MAX_DECODED_BYTES = 128 * 2 ** 20;
const GZIP = Buffer.from([0x1f, 0x8b]);

/** Returns null for a log that is too large to decode. */
export function openLogFile(descriptor: number): LogFile | null {
  const { size } = fs.fstatSync(descriptor);
  const magic = readBytes(descriptor, 0, 2);
  // Windows PowerShell's `>>` writes UTF-16.
  if (!magic.equals(GZIP) && !isUtf16(magic)) {
    return {
      length: size,
      read: (start, length) => readBytes(descriptor, start, Math.max(0, Math.min(length, size - start))),
      fingerprint: (offset) => hashEnds(descriptor, offset),
    };
  }
  if (size > MAX_DECODED_BYTES) return null;
  const stored = readBytes(descriptor, 0, size);
  const encoded = magic.equals(GZIP) ? unzip(stored) : stored;
  if (!encoded) return null;
  const bytes = Buffer.from(decode(encoded));
  return {
    length: bytes.length,
    read: (start, length) => bytes.subarray(start, start + length),
    fingerprint: () => null,
  };
}

function unzip(stored: Buffer): Buffer | null {
  try {
    // The flush setting keeps what is there of a copy that is still being compressed.
    return gunzipSync(stored, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_DECODED_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return null;
    throw error;
  }
}
