import { getOrInsert, unique } from '../util/collections.ts';
import { decodeText, MAX_TEXT_BYTES, TOO_LARGE } from '../util/text.ts';
import { BlobReader, type FoundObject } from './blob-reader.ts';
import type { Repository } from './repository.ts';
import { git, isFetchingLazily, unlessCancelled } from './run.ts';

/**
 * The readers are kept by `Repository` object. Each question has its own, so it never sees the index or the refs as an
 * earlier question did.
 */
const readers = new Map<Repository, Map<string, BlobReader>>();

/**
 * Reads each named blob that exists, and gives TOO_LARGE for one that is too large. A name is an id, `commit:path`, or
 * `:0:path` for the index. `limits` is for blobs that other people made: a blob is left out if it is larger than
 * `each`, or once `total` bytes have been read.
 */
export async function readBlobs(
  repository: Repository,
  wanted: Iterable<string>,
  limits?: { each: number; total: number },
): Promise<Map<string, Buffer>> {
  const names = unique(wanted);
  let room = limits?.total ?? Number.POSITIVE_INFINITY;
  const mayRead = (type: string, size: number): boolean => {
    const fits = size <= Math.min(limits?.each ?? MAX_TEXT_BYTES, room);
    if (fits && type === 'blob') room -= size;
    return fits;
  };
  const blobs = new Map<string, Buffer>();
  for (const [index, object] of (await readObjects(repository, names, mayRead)).entries()) {
    if (object?.type !== 'blob' || (limits && !object.bytes)) continue;
    blobs.set(names[index] as string, object.bytes ?? TOO_LARGE);
  }
  return blobs;
}

/**
 * Reads the object of any type that each name refers to, with null for an unknown name. `mayRead` is called for each
 * object in turn, before its bytes are read.
 */
export async function readObjects(
  repository: Repository,
  names: readonly string[],
  mayRead: (type: string, size: number) => boolean,
): Promise<(FoundObject | null)[]> {
  if (names.length === 0) return [];
  const needsNul = names.some((name) => /[\r\n]/.test(name));
  // A process keeps the environment that it was started in, so lazy fetching needs a reader of its own.
  const reader = getOrInsert(
    getOrInsert(readers, repository, () => new Map<string, BlobReader>()),
    `${needsNul} ${isFetchingLazily()}`,
    () => new BlobReader(repository, needsNul),
  );
  return unlessCancelled(() => reader.read(names, mayRead));
}

/** Ends the processes that read blobs, except those that another question is waiting on. */
export function closeBlobReaders(): void {
  for (const [repository, byKind] of readers) {
    if (![...byKind.values()].every((reader) => reader.isIdle)) continue;
    for (const reader of byKind.values()) reader.close();
    readers.delete(repository);
  }
}

/** Like `readBlobs`, as text: '' for a binary blob. */
export async function readTexts(repository: Repository, names: Iterable<string>): Promise<Map<string, string>> {
  const blobs = await readBlobs(repository, names);
  return new Map([...blobs].map(([name, bytes]) => [name, decodeText(bytes) ?? '']));
}

/** Finds which of these blobs this clone has on disk. */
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
