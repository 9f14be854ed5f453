import { reachesUnseen } from '../attribution/by-time.ts';
import { type Candidate, hasText } from '../attribution/change.ts';
import { entry } from '../util/collections.ts';
import { findCandidatesSince } from './evidence/candidates.ts';
import { findCommits } from './kept-commits.ts';
import { perSnapshot, type RepoSnapshot } from './snapshot.ts';
import type { Findings } from './verdicts.ts';

const known = perSnapshot(() => new Map<string, Promise<Candidate[] | null>>());

/** Git keeps whole seconds. */
const afterHead = perSnapshot(async (snapshot) => {
  const { head } = snapshot.repository;
  const [commit] = head ? await findCommits(snapshot, [head], { keep: false }) : [];
  return commit ? commit.committed + 1000 : null;
});

/**
 * The edits to a file since HEAD was committed, if there are any and each stands alone. None can have landed in a commit,
 * so where they are all there is to an uncommitted change, neither commits nor older edits need to be read.
 */
export function findFreshEdits(snapshot: RepoSnapshot, name: string): Promise<Candidate[] | null> {
  return entry(known(snapshot), name, async () => {
    const since = await afterHead(snapshot);
    const edits = since === null ? [] : await findCandidatesSince(snapshot, name, since);
    return edits.length && edits.every(standsAlone) ? edits : null;
  });
}

/** Which lines of a rewritten file are new depends on what older edits had left in it. */
function standsAlone(edit: Candidate): boolean {
  const { content } = edit;
  return content.form === 'write' ? content.created === true : hasText(edit) && !reachesUnseen(edit);
}

/** Whether the edits undo the whole change, and claim every line of it. */
export function isFullyExplained({ matches, mayBeRenamed }: Findings): boolean {
  return matches.rest !== undefined && !matches.personMayBeLast && !mayBeRenamed;
}
