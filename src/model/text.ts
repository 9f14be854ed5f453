import { isUtf8 } from 'node:buffer';

/** Larger files are answered as a whole, like binary ones. */
export const LARGEST_TEXT = 64 * 1024 * 1024;
/** Stands for the bytes of a larger file. Being one NUL, it reads as binary. */
export const TOO_LARGE = Buffer.alloc(1);
const SNIFFED_BYTES = 8000;

/** A file's text, with the same lines as git sees in its bytes. Null for a binary file. */
export function decodeText(bytes: Buffer): string | null {
  if (bytes.length > LARGEST_TEXT) return null;
  if (isUtf16(bytes)) {
    const text = (bytes[0] === 0xff ? bytes : Buffer.from(bytes).swap16()).toString('utf16le');
    // Git ends a line at every 0x0A byte, also one inside a character.
    return bytes.toString('latin1').split('\n').length === text.split('\n').length ? text : null;
  }
  if (bytes.subarray(0, SNIFFED_BYTES).includes(0)) return null;
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
}

export function isUtf16(bytes: Buffer): boolean {
  return bytes.length > 0 && bytes.length % 2 === 0 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE(0));
}

/** Lines as git counts them: a final newline does not start another. */
export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
