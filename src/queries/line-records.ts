import { creditOf } from '../attribution/credits.ts';
import type { BlameOptions } from '../git/blame.ts';
import { type LineRecord, readLineRecords } from '../git/line-porcelain.ts';
import type { Verdict } from '../model/verdict.ts';
import type { BlamedFile } from './blame.ts';
import type { Context } from './project.ts';
import type { Target } from './targets.ts';

/** Git's own account of a blamed file. Null when it has none: the file is untracked, ignored or outside. */
export async function findLineRecords(
  { repository }: Context,
  target: Target,
  file: BlamedFile,
  options: BlameOptions,
): Promise<LineRecord[] | null> {
  if (!repository || !file.versioned) return null;
  // Verdicts are about the file's own lines, which a textconv filter would renumber.
  const unfiltered = file.lines.some(({ verdict }) => addsToGit(verdict)) ? ['--no-textconv'] : [];
  return readLineRecords(repository, target, { ...options, flags: [...options.flags, ...unfiltered] });
}

/** Whether a verdict says anything that the commit's author field does not. */
export function addsToGit({ actor, source, commit }: Verdict): boolean {
  return actor !== 'human' && !(source === 'commit' && commit && creditOf(commit)?.isAuthor);
}
