import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

/** Larger files are answered as a whole, like binary ones. */
export const MAX_TEXT_BYTES = 64 * 1024 * 1024;
/** This value stands for the bytes of a larger file. Being one NUL, it reads as binary. */
export const TOO_LARGE = Buffer.alloc(1);
const SNIFFED_BYTES = 8000;

/**
 * Decodes UTF-8, or UTF-16 where a byte order mark says so. The mark stays, because to git it is part of the first
 * line.
 */
export function decode(bytes: Buffer): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { ignoreBOM: true }).decode(bytes);
}

/**
 * Returns a file's text, with the same lines as git sees in its bytes, or null for a binary file. Bytes that are not
 * Unicode stay one character each: replacing them would make different lines equal, and blame the wrong party.
 */
export function decodeText(bytes: Buffer): string | null {
  if (!isText(bytes)) return null;
  return isUtf8(bytes) || isUtf16(bytes) ? decode(bytes) : bytes.toString('latin1');
}

export function isText(bytes: Buffer): boolean {
  if (bytes.length > MAX_TEXT_BYTES) return false;
  if (!isUtf16(bytes)) return !bytes.subarray(0, SNIFFED_BYTES).includes(0);
  // Git ends a line at every 0x0A byte, also one inside a character.
  return bytes.toString('latin1').split('\n').length === decode(bytes).split('\n').length;
}

export function isUtf16(bytes: Buffer): boolean {
  return bytes.length % 2 === 0 && (getBOMEncoding(bytes) ?? 'utf-8') !== 'utf-8';
}

/** Splits a text into lines as git counts them: a final newline does not start another. */
export function splitLines(text: string): string[] {
  const lines = text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines;
}
