import fs from 'node:fs';
import path from 'node:path';
import type { Repository } from '../git/repository.ts';
import { askGit } from '../git/run.ts';
import { realPath } from '../util/fs.ts';
import { canonicalPath, pathWithin } from '../util/paths.ts';
import { textOrNull } from '../util/small-files.ts';
import type { HookName } from './hook-blocks.ts';

export interface HookLocation {
  file: string;
  /** The file behind any symbolic links. */
  real: string;
  /** Husky runs its files through `sh`, so they need not be executable. */
  isHusky: boolean;
  isInWorkingTree: boolean;
  isTracked: boolean;
}

export interface HookManager {
  name: string;
  /** Its configuration file. */
  file: string;
  runsCcBlame: boolean;
  /** What to add to that file. */
  entry: string;
}

const MANAGERS = [
  {
    name: 'lefthook',
    files: ['lefthook.yml', 'lefthook.yaml', '.lefthook.yml', '.lefthook.yaml', 'lefthook-local.yml'],
    entry: 'pre-commit:\n  commands:\n    cc-blame:\n      run: cc-blame report --hook || true',
  },
  {
    name: 'pre-commit',
    files: ['.pre-commit-config.yaml'],
    entry: `- repo: local
  hooks:
    - id: cc-blame
      name: cc-blame
      entry: sh -c 'cc-blame report --hook || true'
      language: system
      pass_filenames: false
      always_run: true
      verbose: true`,
  },
];

/** The file to edit so that git runs something at this hook. */
export async function hookLocation({ root, commonFolder }: Repository, name: HookName): Promise<HookLocation> {
  const folder = canonicalPath((await askGit(root, ['rev-parse', '--git-path', 'hooks'])) ?? '.git/hooks', root);
  // Husky writes `_` anew on every install, and its stubs there run the files one folder up.
  const isHusky = folder.endsWith('/.husky/_') || (folder.endsWith('/_') && fs.existsSync(`${folder}/husky.sh`));
  const file = `${isHusky ? path.posix.dirname(folder) : folder}/${name}`;
  const real = fs.existsSync(file) ? realPath(file) : file;
  const isInWorkingTree = pathWithin(root, real) !== null && pathWithin(commonFolder, real) === null;
  return { file, real, isHusky, isInWorkingTree, isTracked: isInWorkingTree && (await isTracked(root, real)) };
}

export async function isTracked(root: string, file: string): Promise<boolean> {
  return Boolean(await askGit(root, ['--literal-pathspecs', 'ls-files', '--', file]));
}

/** The tool that writes this repository's hooks from a configuration file, if there is one. */
export function hookManager(root: string): HookManager | null {
  for (const { name, files, entry } of MANAGERS) {
    const present = files.map((file) => `${root}/${file}`).filter((file) => fs.existsSync(file));
    const runsCcBlame = present.some((file) => /^[^#\n]*cc-blame/m.test(textOrNull(file) ?? ''));
    if (present[0]) return { name, file: present[0], runsCcBlame, entry };
  }
  return null;
}
