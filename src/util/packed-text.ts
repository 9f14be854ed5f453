import { attempt } from './errors.ts';

/** A text as a database holds it: as it is, or raw-deflated in a blob. */
export type PackedText = string | Uint8Array;

// zlib is loaded on first use, to keep it out of the start-up.
const zlib = (): typeof import('node:zlib') => require('node:zlib');

/** Compresses a text from `minChars` on. Compressing a short text would save little and cost as much time. */
export function packText(text: string, minChars: number): PackedText {
  return text.length < minChars ? text : zlib().deflateRawSync(text, { level: 1 });
}

/** Returns an empty text when the bytes have gone bad on disk, which SQLite does not notice inside a value. */
export function unpackText(packed: PackedText): string {
  return typeof packed === 'string' ? packed : (attempt(() => zlib().inflateRawSync(packed).toString()) ?? '');
}
