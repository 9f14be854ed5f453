import { unique } from '../../util/collections.ts';
import { statIfThere } from '../../util/fs.ts';
import { splitAtNul } from '../quoting.ts';
import type { Repository } from '../repository.ts';
import { askGit, git, tryGit } from '../run.ts';

const PATTERNS = ['**/CLAUDE.md', '**/CLAUDE.local.md', '**/.claude/rules/**/*.md'].map((glob) => `:(glob)${glob}`);
/** This file is usually ignored, so git does not list it. */
const PERSONAL = 'CLAUDE.local.md';

/** Lists those of the repository's instruction files for Claude that were already there at `time`. */
export async function listInstructionFiles({ root, bare, head }: Repository, time: number): Promise<string[]> {
  if (bare) return [];
  const listed = splitAtNul(
    await git(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...PATTERNS]),
  );
  const files = unique([...listed, PERSONAL].sort()).flatMap((name) => {
    const stats = statIfThere(`${root}/${name}`);
    return stats ? { name, isOlder: stats.mtimeMs <= time } : [];
  });
  const newer = files.filter(({ isOlder }) => !isOlder).map(({ name }) => name);
  const before = `--min-age=${Math.ceil(time / 1000)}`;
  const commit = newer.length && head ? await askGit(root, ['rev-list', '-1', before, head]) : null;
  const then = commit
    ? splitAtNul((await tryGit(root, ['ls-tree', '-z', '--name-only', commit, '--', ...newer])).stdout)
    : [];
  return files.filter(({ name, isOlder }) => isOlder || then.includes(name)).map(({ name }) => name);
}
