import { isShortlyBefore, provesCommit } from '../attribution/commit-check.ts';
import { refOfDelta } from '../git/changes/change-refs.ts';
import { type LoggedCommit, readCommits } from '../git/log.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { findCandidates } from '../snapshot/evidence/candidates.ts';
import type { FileLog } from '../snapshot/history/file-log.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { groupBy } from '../util/collections.ts';
import { attributeFiles, namesIn } from './attribute-files.ts';

/** Returns the ids of those commits by others in which some file proves to carry the user's work. */
export async function checkCommits(snapshot: RepoSnapshot, log: FileLog, ids: string[]): Promise<Set<string>> {
  const passed = new Set<string>();
  const logged = await readCommits(snapshot.repository, ids, { withFiles: true });
  let waiting = await Promise.all(logged.map((commit) => listEditedFiles(snapshot, commit)));
  // The first file usually settles the question, so the batches start with one file and grow.
  for (let count = 1; waiting.some((refs) => refs.length); count *= 4) {
    const batch = waiting.flatMap((refs) => refs.splice(0, count));
    const files = [...groupBy(batch, ({ path, oldPath }) => `${path}\0${oldPath}`).values()];
    const questions = files.map(async (asked) => ({ asked, edits: await findCandidates(snapshot, namesIn(asked)) }));
    for (const attributed of (await attributeFiles(snapshot, log, await Promise.all(questions))).flat())
      if (provesCommit(attributed)) passed.add(attributed.change.ref.commit as string);
    waiting = waiting.filter(([next]) => next && !passed.has(next.commit ?? ''));
  }
  return passed;
}

/** Lists a commit's changes to the files that were edited shortly before it. Files with the fewest edits come first. */
async function listEditedFiles(snapshot: RepoSnapshot, commit: LoggedCommit): Promise<ChangeRef[]> {
  const all = await Promise.all(
    commit.files.map(async (file) => ({ file, edits: await findCandidates(snapshot, [file.path, file.oldPath]) })),
  );
  return all
    .filter(({ edits }) => edits.some((edit) => isShortlyBefore(edit, commit)))
    .sort((a, b) => a.edits.length - b.edits.length)
    .map(({ file }) => refOfDelta(commit.id, file));
}
