import { LONGEST_WAIT } from '../attribution/by-time.ts';
import type { Candidate } from '../attribution/change.ts';
import { bestShare, linesLeftBy } from '../attribution/likeness.ts';
import { listDeleted, statIfThere } from '../git/files.ts';
import { readCommits } from '../git/log.ts';
import { entry, unique } from '../model/collections.ts';
import { baseName } from '../model/paths.ts';
import type { Commit } from '../model/verdict.ts';
import { editedPathsUnder } from '../store/edits.ts';
import { findCandidates } from './candidates.ts';
import { oncePerProject, type Project } from './project.ts';

/** This much of one edit has to be in the new file. */
const LEAST_SHARE = 0.5;

const deletions = oncePerProject(() => new Map<string, Promise<string[]>>());

/** Names that Claude wrote to in a checkout and that are not there any more. */
const vanishedNames = oncePerProject(({ store, worktrees }) =>
  unique(
    worktrees.flatMap((root) =>
      editedPathsUnder(store, root).flatMap((file) => (statIfThere(file) ? [] : file.slice(root.length + 1))),
    ),
  ),
);

/**
 * The edits made to a new file under another name. Git misses a rename once the file has changed much, and never sees
 * one that came before the first commit. `commit` is the one that added the file, if any has.
 */
export async function editsUnderFormerNames(
  project: Project,
  name: string,
  text: string,
  commit: Commit | null,
): Promise<Candidate[]> {
  const deleted = await entry(deletions(project), commit?.id ?? '', async () => {
    if (!commit) return listDeleted(project.repository);
    const [logged] = await readCommits(project.repository, [commit.id], { withFiles: true });
    return (logged?.files ?? []).filter((file) => file.status === 'deleted').map((file) => file.path);
  });
  const until = commit ? commit.committed + 1000 : Date.now();
  const since = (commit?.authored ?? until) - LONGEST_WAIT;
  const found: Candidate[] = [];
  for (const other of unique([...deleted, ...vanishedNames(project)])) {
    const wasDeleted = deleted.includes(other);
    const isOpen = (edit: Candidate): boolean =>
      edit.time < until && (wasDeleted || edit.time >= since) && edit.content.form !== 'delete';
    const edits = other === name ? [] : (await findCandidates(project, [other])).filter(isOpen);
    if (edits.length === 0) continue;
    const share = bestShare(
      name,
      edits.map((edit) => linesLeftBy(edit.content)),
      [text],
    );
    if (share === null ? wasDeleted && baseName(other) === baseName(name) : share >= LEAST_SHARE) found.push(...edits);
  }
  return found;
}
