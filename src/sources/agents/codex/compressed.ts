import { Decompress } from 'fzstd';
import { readBytes, withLog } from '../../lines.ts';

const MAX_UNPACKED_BYTES = 2 ** 29;
const CHUNK_BYTES = 2 ** 16;

/** Unpacks as much as it can of a log that Codex has compressed. `fault` says why the rest cannot be unpacked. */
export function unpack(source: string | Buffer): { bytes: Buffer; fault: string | null } {
  const parts: Buffer[] = [];
  let size = 0;
  const stream = new Decompress((part) => {
    size += part.length;
    if (size > MAX_UNPACKED_BYTES) throw new RangeError('too large');
    parts.push(Buffer.from(part));
  });
  const fault = withLog(source, (file) => {
    for (let start = 0, isLast = false; !isLast; start += CHUNK_BYTES) {
      const chunk = readBytes(file, start, CHUNK_BYTES);
      isLast = chunk.length < CHUNK_BYTES;
      try {
        stream.push(chunk, isLast);
      } catch {
        return 'it is damaged or too large, so not all of it could be unpacked';
      }
    }
    return null;
  });
  return { bytes: Buffer.concat(parts), fault };
}
