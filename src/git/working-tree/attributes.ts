import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../util/environment.ts';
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

/** Whether an attributes file that bears on these paths spells one of the names. If none does, git need not be asked. */
export function mayHaveAttributes(
  { repository, config, environment }: { repository: Repository; config: GitConfig; environment: Environment },
  paths: readonly string[],
  names: readonly string[],
): boolean {
  const { home, variables } = environment;
  const folders = new Set<string>();
  for (const file of paths) {
    for (let folder = path.posix.dirname(file); !folders.has(folder); folder = path.posix.dirname(folder))
      folders.add(folder);
  }
  const files = [
    config
      .get('core.attributesfile')
      ?.at(-1)
      ?.replace(/^~(?=\/)/, home) ??
      path.join(variables.XDG_CONFIG_HOME || path.join(home, '.config'), 'git/attributes'),
    `${repository.commonFolder}/info/attributes`,
    ...[...folders].map((folder) => `${folder}/.gitattributes`),
  ];
  return files.some((file) => {
    const text = readIfThere(path.resolve(repository.root, file));
    return names.some((name) => text.includes(name));
  });
}

/** Git, too, passes over an attributes file that it cannot read. */
function readIfThere(file: string): string {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'latin1') : '';
  } catch {
    return '';
  }
}
