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
 * The edits to a file since HEAD was committed, if there are any and each stands alone. None can have landed in a commit,
 * so where they are all there is to an uncommitted change, neither commits nor older edits need to be read.
 */
export function findFreshEdits(project: Project, name: string): Promise<Candidate[] | null> {
  return entry(known(project), name, async () => {
    const since = await afterHead(project);
    const edits = since === null ? [] : await findCandidatesSince(project, name, since);
    return edits.length && edits.every(standsAlone) ? edits : null;
  });
}

/** Which lines of a rewritten file are new depends on what older edits had left in it. */
function standsAlone(edit: Candidate): boolean {
  const { content } = edit;
  return content.form === 'write' ? content.created === true : hasText(edit) && !reachesUnseen(edit);
}

/** Whether the edits undo the whole change, and claim every line of it. */
export function isFullyExplained({ explanation, mayBeRenamed }: Findings): boolean {
  return explanation.rest !== undefined && !explanation.personMayBeLast && !mayBeRenamed;
}
