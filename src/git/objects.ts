// Objects that others made are measured before they are read. Their names hold no line breaks.
import type { Repository } from './repository.ts';
import { git } from './run.ts';

export interface FoundObject {
  name: string;
  id: string;
  size: number;
}

/** The id and size of each name that stands for an object of this kind. */
export async function findObjects(
  repository: Repository,
  names: string[],
  kind: 'blob' | 'tree',
): Promise<FoundObject[]> {
  const rows = (await catFile(repository, '--batch-check', names)).toString().split('\n');
  return names.flatMap((name, index) => {
    const [id = '', type, size] = rows[index]?.split(' ') ?? [];
    return type === kind ? { name, id, size: Number(size) } : [];
  });
}

/** The bytes of the objects, by id. */
export async function readObjects(
  repository: Repository,
  objects: readonly FoundObject[],
): Promise<Map<string, Buffer>> {
  const sizes = new Map(objects.map(({ id, size }) => [id, size]));
  const output = await catFile(repository, '--batch', [...sizes.keys()]);
  const contents = new Map<string, Buffer>();
  let offset = 0;
  for (const [id, size] of sizes) {
    const start = output.indexOf('\n', offset) + 1;
    contents.set(id, output.subarray(start, start + size));
    offset = start + size + 1;
  }
  return contents;
}

async function catFile({ root }: Repository, mode: '--batch' | '--batch-check', names: string[]): Promise<Buffer> {
  return names.length ? git(root, ['cat-file', mode, '--buffer'], { input: `${names.join('\n')}\n` }) : Buffer.alloc(0);
}
