import { type AttributedChange, latestTimeOf, reachesUnseen } from '../../attribution/change.ts';
import { needsCommitCheck } from '../../attribution/commit-check.ts';
import { MAX_COMMIT_DELAY_MS } from '../../attribution/thresholds.ts';
import { mayBeTakenLater } from '../../attribution/time-assigner.ts';
import { keyOf } from '../../model/change-ref.ts';
import { findCandidates } from '../../snapshot/evidence/candidates.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import type { Inputs } from '../../snapshot/stamps/inputs.ts';
import { unique } from '../../util/collections.ts';
import { endOfSecond } from '../../util/git-time.ts';
import { pathWithin } from '../../util/paths.ts';
import { type FileQuestion, namesIn } from '../attribute-files.ts';

/**
 * Notes in `inputs` what the attribution of one file has read. `edits` are all the edits that its last run was given.
 */
export async function noteInputs(
  snapshot: RepoSnapshot,
  { asked, edits, attributed }: FileQuestion & { attributed: readonly AttributedChange[] },
  inputs: Inputs,
): Promise<void> {
  const { repository, openedAt } = snapshot;
  const names = namesIn(asked);
  for (const { change } of attributed) {
    const end = endOfSecond(latestTimeOf(change));
    if (change.commit) inputs.until = Math.max(inputs.until, end);
    else inputs.uncommittedUntil = end;
  }
  for (const edit of edits) {
    if (mayBeTakenLater(edit) && edit.time < inputs.until)
      inputs.contestedUntil = Math.max(inputs.contestedUntil, edit.time + MAX_COMMIT_DELAY_MS);
    // A cut path is compared with all files on disk. An edit that is dated in the future comes to count as time passes.
    if (edit.pathIsCut || (inputs.uncommittedUntil !== null && edit.time > openedAt)) inputs.isVolatile = true;
  }
  // Whose edits a log holds depends on who has committed it.
  const logs = unique(edits.map(({ log }) => log)).flatMap((log) => (log && pathWithin(repository.root, log)) || []);
  if (logs.length) inputs.isExtendable = false;
  inputs.names = unique([...inputs.names, ...names, ...logs]);
  const usesBranches = edits.some(reachesUnseen);
  inputs.readsOtherFiles ||= attributed.some(needsCommitCheck);
  inputs.readsBranches ||= usesBranches || inputs.readsOtherFiles;
  const own = new Set(await findCandidates(snapshot, names));
  inputs.dependsOnQuestion ||= names.length > 1 || edits.some((edit) => !own.has(edit));
  inputs.scope = JSON.stringify([
    names.toSorted(),
    unique(asked.filter(({ path, oldPath }) => path !== oldPath).map(keyOf)).sort(),
    edits.flatMap((edit) => (own.has(edit) ? [] : `${edit.id} ${edit.movedInto}`)),
    usesBranches,
  ]);
}
