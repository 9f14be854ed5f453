import fs from 'node:fs';
import path from 'node:path';
import { unique } from '../../util/collections.ts';
import { canonicalPath } from '../../util/paths.ts';
import type { Repository } from '../repository.ts';

/** The top of every checkout that git knows of, this one first. Read from git's files, which saves a process. */
export function listWorktrees({ root, bare, commonFolder }: Repository): string[] {
  const roots = bare ? [] : [root];
  if (path.basename(commonFolder) === '.git') roots.push(path.dirname(commonFolder));
  const records = path.join(commonFolder, 'worktrees');
  for (const name of fs.existsSync(records) ? fs.readdirSync(records) : []) {
    const pointer = path.join(records, name, 'gitdir');
    if (!fs.existsSync(pointer)) continue;
    roots.push(path.dirname(path.resolve(records, name, fs.readFileSync(pointer, 'utf8').trimEnd())));
  }
  return unique(roots.map((folder) => canonicalPath(folder)));
}
