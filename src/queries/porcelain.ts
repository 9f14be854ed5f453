import { toolNamedBy } from '../attribution/trailers.ts';
import type { BlameOptions } from '../git/blame.ts';
import { type LineRecord, readLineRecords } from '../git/line-porcelain.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Snapshot } from '../pipeline/snapshot.ts';
import type { Target } from '../pipeline/targets.ts';
import type { BlamedFile } from './blame.ts';

/** Git's own account of a blamed file. Null when it has none: the file is untracked, ignored or outside. */
export async function findLineRecords(
  { repository }: Snapshot,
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
  return actor !== 'human' && !(source === 'commit' && commit && toolNamedBy(commit)?.isAuthor);
}
