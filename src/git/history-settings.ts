import fs from 'node:fs';
import path from 'node:path';
import type { Variables } from '../util/environment.ts';
import type { GitConfig, Repository } from './repository.ts';

/**
 * Returns everything besides a commit's id that decides what `git log` says about it, for use in a cache key. Returns
 * null where that cannot be read simply: when parents are cut off or replaced, or when git has to look up the mailmap.
 */
export function readHistorySettings(repository: Repository, config: GitConfig, variables: Variables): string | null {
  const { root, bare, shallow, commonFolder } = repository;
  const isGrafted =
    fs.existsSync(`${commonFolder}/info/grafts`) ||
    repository.hasReplaceRefs ||
    Boolean(variables.GIT_GRAFT_FILE || variables.GIT_REPLACE_REF_BASE);
  const mailmap = config.get('mailmap.file')?.at(-1);
  if (bare || shallow || isGrafted || config.has('mailmap.blob') || /^[~%:]/.test(mailmap ?? '')) return null;
  const mailmaps = ['.mailmap', ...(mailmap ? [mailmap] : [])].map((name) => path.resolve(root, name));
  try {
    return JSON.stringify([
      mailmaps.map((file) => (fs.existsSync(file) ? fs.readFileSync(file, 'latin1') : '')),
      [...config].filter(([key]) => key === 'diff.ignoresubmodules'),
    ]);
  } catch {
    return null;
  }
}
