import { unique } from '../util/collections.ts';
import { decodeText, MAX_TEXT_BYTES, TOO_LARGE } from '../util/text.ts';
import type { Repository } from './repository.ts';
import { git, gitFailure, tryGit } from './run.ts';

/** TOO_LARGE has no id. */
export type Blob = Buffer & { id?: string };

/**
 * The bytes of each named blob that exists, or TOO_LARGE. A name is an id, `commit:path`, or `:0:path` for the index.
 */
export async function readBlobs(repository: Repository, wanted: Iterable<string>): Promise<Map<string, Blob>> {
  const names = unique(wanted);
  // Asking for sizes takes a process of its own, which is hardly ever needed.
  const all = await catFile(repository, '--batch', names, MAX_TEXT_BYTES);
  if (all) return all;
  const sizes = await catFile(repository, '--batch-check', names);
  const large = new Map([...(sizes ?? [])].filter(([, bytes]) => bytes === TOO_LARGE));
  const small = await catFile(
    repository,
    '--batch',
    names.filter((name) => !large.has(name)),
  );
  return new Map([...large, ...(small ?? [])]);
}

/** Null when there is more than `maxBytes`. With `--batch-check`, each blob is empty or TOO_LARGE. */
async function catFile(
  { root }: Repository,
  mode: '--batch' | '--batch-check',
  names: string[],
  maxBytes?: number,
): Promise<Map<string, Blob> | null> {
  const blobs = new Map<string, Blob>();
  if (names.length === 0) return blobs;
  // Only git 2.38 and later take NUL-separated names.
  const needsNul = names.some((name) => /[\r\n]/.test(name));
  const input = names.map((name) => name + (needsNul ? '\0' : '\n')).join('');
  const args = ['cat-file', mode, '--buffer', ...(needsNul ? ['-z'] : [])];
  const result = await tryGit(root, args, { input, maxBytes });
  if (result.wasStopped) return null;
  if (result.exitCode !== 0) throw gitFailure(args, result);
  const output = result.stdout;
  let offset = 0;
  for (const name of names) {
    const missing = Buffer.from(`${name} missing\n`);
    if (output.subarray(offset, offset + missing.length).equals(missing)) {
      offset += missing.length;
      continue;
    }
    const start = output.indexOf('\n', offset) + 1;
    const [id, type, size] = output.toString('latin1', offset, start - 1).split(' ');
    // Newer versions answer "<id> submodule", with no content.
    offset = size === undefined || mode === '--batch-check' ? start : start + Number(size) + 1;
    if (type === 'blob')
      blobs.set(
        name,
        Number(size) > MAX_TEXT_BYTES ? TOO_LARGE : Object.assign(output.subarray(start, offset - 1), { id }),
      );
  }
  return blobs;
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
