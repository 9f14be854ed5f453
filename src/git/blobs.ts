import { unique } from '../util/collections.ts';
import { decodeText, MAX_TEXT_BYTES, TOO_LARGE } from '../util/text.ts';
import type { Repository } from './repository.ts';
import { git } from './run.ts';

/** TOO_LARGE has no id. */
export type Blob = Buffer & { id?: string };

/**
 * The bytes of each named blob that exists, or TOO_LARGE. A name is an id, `commit:path`, or `:0:path` for the index.
 * `limits` is for blobs that others made: any larger than `each` is left out, and so are those past `total` bytes.
 */
export async function readBlobs(
  repository: Repository,
  wanted: Iterable<string>,
  limits?: { each: number; total: number },
): Promise<Map<string, Blob>> {
  const found = await findBlobs(repository, unique(wanted));
  const sizes = new Map<string, number>();
  let room = limits?.total ?? Number.POSITIVE_INFINITY;
  for (const { id, size } of found) {
    if (size > Math.min(limits?.each ?? MAX_TEXT_BYTES, room)) continue;
    sizes.set(id, size);
    room -= size;
  }
  const output = await catFile(repository, '--batch', [...sizes.keys()]);
  const blobs = new Map<string, Blob>();
  let offset = 0;
  for (const [id, size] of sizes) {
    const start = output.indexOf('\n', offset) + 1;
    blobs.set(id, Object.assign(output.subarray(start, start + size), { id }));
    offset = start + size + 1;
  }
  return new Map(
    found.flatMap(({ name, id }) => (blobs.has(id) || !limits ? [[name, blobs.get(id) ?? TOO_LARGE]] : [])),
  );
}

/** The id and size of each name that stands for a blob. */
async function findBlobs(
  repository: Repository,
  names: string[],
): Promise<{ name: string; id: string; size: number }[]> {
  const rows = (await catFile(repository, '--batch-check', names)).toString().split('\n');
  let next = 0;
  return names.flatMap((name) => {
    const [, id, type, size] = /^([0-9a-f]+) (\w+)(?: (\d+))?$/.exec(rows[next] ?? '') ?? [];
    // Git repeats a name that it cannot find, line breaks included.
    next += id ? 1 : name.split('\n').length;
    return id && type === 'blob' ? { name, id, size: Number(size) } : [];
  });
}

async function catFile({ root }: Repository, mode: '--batch' | '--batch-check', names: string[]): Promise<Buffer> {
  if (names.length === 0) return Buffer.alloc(0);
  // Only git 2.38 and later take NUL-separated names.
  const needsNul = names.some((name) => /[\r\n]/.test(name));
  const input = names.map((name) => name + (needsNul ? '\0' : '\n')).join('');
  return git(root, ['cat-file', mode, '--buffer', ...(needsNul ? ['-z'] : [])], { input });
}

/** Like `readBlobs`, as text: '' for a binary blob. */
export async function readTexts(repository: Repository, names: Iterable<string>): Promise<Map<string, string>> {
  const blobs = await readBlobs(repository, names);
  return new Map([...blobs].map(([name, bytes]) => [name, decodeText(bytes) ?? '']));
}

/** Those of the blobs' ids that this clone has on disk. */
export async function findPresentBlobs({ root }: Repository, ids: readonly string[]): Promise<Set<string>> {
  // In some versions of git, `cat-file` dies at the first blob that a partial clone lacks.
  const args = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', '--ignore-missing', '--stdin'];
  const output = await git(root, args, { input: ids.map((id) => `${id}\n`).join(''), isProbe: true });
  return new Set(output.toString().split('\n'));
}

/** The id that a blob of exactly these bytes has. */
export function blobIdOf({ head }: Repository, bytes: Buffer): string {
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  return createHash(head?.length === 64 ? 'sha256' : 'sha1')
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');
}
