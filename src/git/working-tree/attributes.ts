import type { Repository } from '../repository.ts';
import { git } from '../run.ts';

/** For each path, the attributes that are specified: `set`, `unset` or a value. */
export async function checkAttributes(
  { root }: Repository,
  paths: readonly string[],
  names: readonly string[],
): Promise<Map<string, Record<string, string>>> {
  const input = paths.map((file) => `${file}\0`).join('');
  const fields = (await git(root, ['check-attr', '-z', '--stdin', ...names], { input })).toString().split('\0');
  const found = new Map<string, Record<string, string>>();
  for (let index = 0; index + 2 < fields.length; index += 3) {
    const [file = '', name = '', value = ''] = fields.slice(index, index + 3);
    if (value !== 'unspecified') found.set(file, { ...found.get(file), [name]: value });
  }
  return found;
}
