import type { Repository } from './repository.ts';
import { git } from './run.ts';

export interface FoundObject {
  name: string;
  id: string;
  size: number;
}

/** The bytes of the objects, by id. */
export async function readObjects(
  repository: Repository,
  objects: readonly FoundObject[],
): Promise<Map<string, Buffer & { id: string }>> {
  const sizes = new Map(objects.map(({ id, size }) => [id, size]));
  const output = await catFile(repository, '--batch', [...sizes.keys()]);
  const blobs = new Map<string, Buffer & { id: string }>();
  let offset = 0;
  for (const [id, size] of sizes) {
    const start = output.indexOf('\n', offset) + 1;
    blobs.set(id, Object.assign(output.subarray(start, start + size), { id }));
    offset = start + size + 1;
  }
  return blobs;
}

/** The id and size of each name that stands for an object of this kind. */
export async function findObjects(
  repository: Repository,
  names: string[],
  kind: 'blob' | 'tree',
): Promise<FoundObject[]> {
  const rows = (await catFile(repository, '--batch-check', names)).toString().split('\n');
  let next = 0;
  return names.flatMap((name) => {
    const [, id, type, size] = /^([0-9a-f]+) (\w+)(?: (\d+))?$/.exec(rows[next] ?? '') ?? [];
    // Git repeats a name that it cannot find, line breaks included.
    next += id ? 1 : name.split('\n').length;
    return id && type === kind ? { name, id, size: Number(size) } : [];
  });
}

async function catFile({ root }: Repository, mode: '--batch' | '--batch-check', names: string[]): Promise<Buffer> {
  if (names.length === 0) return Buffer.alloc(0);
  // Only git 2.38 and later take NUL-separated names.
  const needsNul = names.some((name) => /[\r\n]/.test(name));
  const input = names.map((name) => name + (needsNul ? '\0' : '\n')).join('');
  return git(root, ['cat-file', mode, '--buffer', ...(needsNul ? ['-z'] : [])], { input });
}
