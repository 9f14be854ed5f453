import { constants, gunzipSync } from 'node:zlib';
import { decode, isUtf16 } from '../../util/text.ts';
import { type OpenLog, readBytes, sizeOf } from '../lines.ts';

/** The size limit for a log that has to be decoded whole. */
export const MAX_DECODED_BYTES = 128 * 2 ** 20;
const GZIP = Buffer.from([0x1f, 0x8b]);

/** Returns a log as UTF-8, however it is stored. Returns null for a log that is too large to decode. */
export function decodeLog(file: OpenLog): OpenLog | null {
  const magic = readBytes(file, 0, 2);
  // Windows PowerShell's `>>` writes UTF-16.
  if (!magic.equals(GZIP) && !isUtf16(magic)) return file;
  if (sizeOf(file) > MAX_DECODED_BYTES) return null;
  const stored = readBytes(file, 0, sizeOf(file));
  const encoded = magic.equals(GZIP) ? unzip(stored) : stored;
  return encoded && Buffer.from(decode(encoded));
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
