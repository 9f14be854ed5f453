import { Decompress } from 'fzstd';
import { readBytes, sizeOf, withLog } from '../../lines.ts';

const MAX_UNPACKED_BYTES = 2 ** 29;

/** Unpacks as much as it can of a log that Codex has compressed. `fault` says why the rest cannot be unpacked. */
export function unpack(source: string | Buffer): { bytes: Buffer; fault: string | null } {
  const parts: Buffer[] = [];
  let size = 0;
  const stream = new Decompress((part) => {
    size += part.length;
    if (size > MAX_UNPACKED_BYTES) throw new RangeError('too large');
    parts.push(Buffer.from(part));
  });
  const packed = withLog(source, (file) => readBytes(file, 0, Math.min(sizeOf(file), MAX_UNPACKED_BYTES)));
  try {
    stream.push(packed, true);
    return { bytes: Buffer.concat(parts), fault: null };
  } catch {
    return { bytes: Buffer.concat(parts), fault: 'it is damaged or too large, so not all of it could be unpacked' };
  }
}
