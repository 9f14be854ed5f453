import path from 'node:path';
import { type Environment, expandHome } from '../../util/environment.ts';
import type { GitConfig, Repository } from '../repository.ts';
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

/** Lists the files outside the working tree that git reads attributes from. Null when it reads them from a commit. */
export function listOuterAttributeFiles(
  { root, bare, commonFolder }: Repository,
  config: GitConfig,
  { home, variables }: Environment,
): string[] | null {
  if (bare || config.has('attr.tree') || variables.GIT_ATTR_SOURCE) return null;
  const own = config.get('core.attributesfile')?.at(-1) ?? `${variables.XDG_CONFIG_HOME || '~/.config'}/git/attributes`;
  return [`${commonFolder}/info/attributes`, path.resolve(root, expandHome(own, home)), '/etc/gitattributes'];
}

/** Lists the names in the working tree that git reads a file's attributes from. */
export function listAttributeNames(file: string): string[] {
  return file.split('/').map((_, depth, parts) => [...parts.slice(0, depth), '.gitattributes'].join('/'));
}
