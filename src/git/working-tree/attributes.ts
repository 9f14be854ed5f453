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

/** The files that git reads the attributes of these paths from. Null when it is told to read them from a commit. */
export function listAttributeFiles(
  { root, bare, gitFolder, commonFolder }: Repository,
  config: GitConfig,
  { home, variables }: Environment,
  paths: readonly string[],
): string[] | null {
  if (bare || config.has('attr.tree') || variables.GIT_ATTR_SOURCE) return null;
  const folders = new Set(['.']);
  for (const file of paths)
    for (let folder = path.posix.dirname(file); !folders.has(folder); folder = path.posix.dirname(folder))
      folders.add(folder);
  const own = config.get('core.attributesfile')?.at(-1) ?? `${variables.XDG_CONFIG_HOME || '~/.config'}/git/attributes`;
  return [
    ...[...folders].map((folder) => `${root}/${folder}/.gitattributes`),
    // The index stands in for a `.gitattributes` that the working tree lacks.
    path.resolve(root, variables.GIT_INDEX_FILE ?? `${gitFolder}/index`),
    `${commonFolder}/info/attributes`,
    path.resolve(root, expandHome(own, home)),
    '/etc/gitattributes',
  ];
}
