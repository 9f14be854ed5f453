import { unique } from '../util/collections.ts';
import { readBlobs } from './blobs.ts';
import type { Repository } from './repository.ts';
import { git } from './run.ts';

/**
 * Like `readBlobs`, for blobs that others made: it leaves out any larger than `each`, and stops at `total` bytes.
 * Names must hold no white space.
 */
export async function readBoundedBlobs(
  repository: Repository,
  wanted: Iterable<string>,
  limits: { each: number; total: number },
): Promise<Map<string, Buffer>> {
  const names = unique(wanted);
  if (names.length === 0) return new Map();
  const output = await git(repository.root, ['cat-file', '--batch-check', '--buffer'], {
    input: `${names.join('\n')}\n`,
  });
  const answers = output.toString().split('\n');
  const ids = new Map<string, string>();
  let room = limits.total;
  for (const [index, name] of names.entries()) {
    const [id = '', type, size] = answers[index]?.split(' ') ?? [];
    if (type !== 'blob' || Number(size) > Math.min(limits.each, room)) continue;
    room -= Number(size);
    ids.set(name, id);
  }
  const blobs = await readBlobs(repository, ids.values());
  return new Map([...ids].map(([name, id]) => [name, blobs.get(id) ?? Buffer.alloc(0)]));
}
