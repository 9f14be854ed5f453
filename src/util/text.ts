import { isAscii, isUtf8 } from 'node:buffer';

/** Larger files are answered as a whole, like binary ones. */
export const MAX_TEXT_BYTES = 64 * 1024 * 1024;
/** Stands for the bytes of a larger file. Being one NUL, it reads as binary. */
export const TOO_LARGE = Buffer.alloc(1);
const SNIFFED_BYTES = 8000;

/** A file's text, with the same lines as git sees in its bytes. Null for a binary file. */
export function decodeText(bytes: Buffer): string | null {
  if (!isText(bytes)) return null;
  if (isUtf16(bytes)) return decodeUtf16(bytes);
  return bytes.toString(isAscii(bytes) || !isUtf8(bytes) ? 'latin1' : 'utf8');
}

export function isText(bytes: Buffer): boolean {
  if (bytes.length > MAX_TEXT_BYTES) return false;
  if (!isUtf16(bytes)) return !bytes.subarray(0, SNIFFED_BYTES).includes(0);
  // Git ends a line at every 0x0A byte, also one inside a character.
  return bytes.toString('latin1').split('\n').length === decodeUtf16(bytes).split('\n').length;
}

function decodeUtf16(bytes: Buffer): string {
  return (bytes[0] === 0xff ? bytes : Buffer.from(bytes).swap16()).toString('utf16le');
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
