import fs from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { gitFailure, tryGit } from './run.ts';

/** Up to this value, the exit status of `git merge-file` is the number of conflicts. */
const MAX_CONFLICT_STATUS = 127;

/** Git's three-way merge of texts. A conflict shows our side and theirs, under `labels`, and never the base. */
export async function mergeTexts(
  root: string,
  texts: Record<'ours' | 'base' | 'theirs', Buffer>,
  labels: Record<'ours' | 'theirs', string>,
): Promise<Buffer> {
  const folder = await fs.mkdtemp(path.join(os.tmpdir(), 'cc-blame-merge-'));
  try {
    await Promise.all(Object.entries(texts).map(([name, bytes]) => fs.writeFile(path.join(folder, name), bytes)));
    const files = ['ours', 'base', 'theirs'].map((name) => path.join(folder, name));
    const args = [
      'merge-file',
      '--stdout',
      '--no-diff3',
      '-L',
      labels.ours,
      '-L',
      'base',
      '-L',
      labels.theirs,
      ...files,
    ];
    const result = await tryGit(root, args);
    if (result.exitCode > MAX_CONFLICT_STATUS) throw gitFailure(args, result);
    return result.stdout;
  } finally {
    await fs.rm(folder, { recursive: true });
  }
}
