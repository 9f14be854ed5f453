import { unique } from '../model/collections.ts';
import { decodeText } from '../model/text.ts';
import type { Repository } from './repository.ts';
import { git } from './run.ts';

/** The bytes of each named blob that exists. A name is an id, `commit:path`, or `:0:path` for the index. */
export async function readBlobs({ root }: Repository, wanted: Iterable<string>): Promise<Map<string, Buffer>> {
  const names = unique(wanted);
  const blobs = new Map<string, Buffer>();
  if (names.length === 0) return blobs;
  // Only git 2.38 and later take NUL-separated names.
  const needsNul = names.some((name) => /[\r\n]/.test(name));
  const input = names.map((name) => name + (needsNul ? '\0' : '\n')).join('');
  const output = await git(root, ['cat-file', '--batch', '--buffer', ...(needsNul ? ['-z'] : [])], { input });
  let offset = 0;
  for (const name of names) {
    const missing = Buffer.from(`${name} missing\n`);
    if (output.subarray(offset, offset + missing.length).equals(missing)) {
      offset += missing.length;
      continue;
    }
    const start = output.indexOf('\n', offset) + 1;
    const [, type, size] = output.toString('latin1', offset, start - 1).split(' ');
    // Newer versions answer "<id> submodule", with no content.
    offset = size === undefined ? start : start + Number(size) + 1;
    if (type === 'blob') blobs.set(name, output.subarray(start, offset - 1));
  }
  return blobs;
}

/** Like `readBlobs`, as text: '' for a binary blob. */
export async function readTexts(repository: Repository, names: Iterable<string>): Promise<Map<string, string>> {
  const blobs = await readBlobs(repository, names);
  return new Map([...blobs].map(([name, bytes]) => [name, decodeText(bytes) ?? '']));
}

/** The id that a blob of exactly these bytes has. */
export function blobIdOf({ head }: Repository, bytes: Buffer): string {
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  return createHash(head?.length === 64 ? 'sha256' : 'sha1')
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');
}
