import { reachesUnseen } from '../attribution/by-time.ts';
import { type Candidate, hasText } from '../attribution/change.ts';
import { entry } from '../model/collections.ts';
import { findCandidatesSince } from './candidates.ts';
import { findCommits } from './kept-commits.ts';
import { oncePerProject, type Project } from './project.ts';
import type { Findings } from './verdicts.ts';

const known = oncePerProject(() => new Map<string, Promise<Candidate[] | null>>());

/** Git keeps whole seconds. */
const afterHead = oncePerProject(async (project) => {
  const { head } = project.repository;
  const [commit] = head ? await findCommits(project, [head], { keep: false }) : [];
  return commit ? commit.committed + 1000 : null;
});

/**
 * The edits to a file since HEAD was committed, if there are any and all show their text. None of them can have landed
 * in a commit, so where they are all there is to an uncommitted change, the file's history need not be read.
 */
export function findFreshEdits(project: Project, name: string): Promise<Candidate[] | null> {
  return entry(known(project), name, async () => {
    const since = await afterHead(project);
    const edits = since === null ? [] : await findCandidatesSince(project, name, since);
    return edits.length && edits.every((edit) => hasText(edit) && !reachesUnseen(edit)) ? edits : null;
  });
}

/** Whether the edits undo the whole change, and claim every line of it. */
export function isFullyExplained({ explanation, mayBeRenamed }: Findings): boolean {
  return explanation.rest !== undefined && !explanation.personMayBeLast && !mayBeRenamed;
}
