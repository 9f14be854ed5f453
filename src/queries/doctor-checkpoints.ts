import { CHECKPOINT_BRANCH } from '../git/remote/checkpoints.ts';
import { type Finding, findingsOn } from '../model/finding.ts';
import { checkpointFolderOf, checkpointRefsOf } from '../snapshot/checkpoints/locate.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { usesShared } from '../snapshot/team/setting.ts';
import { listCheckpointFaults, openCheckpointStore } from '../store/checkpoints.ts';
import { statIfThere } from '../util/fs.ts';
import { count } from '../util/numbers.ts';

/** Reports on Entire's checkpoints. A repository that shows no sign of Entire gets no finding. */
export async function diagnoseCheckpoints(snapshot: RepoSnapshot): Promise<Finding[]> {
  const { ok, warning } = findingsOn('sources');
  const { byId, branches } = await checkpointRefsOf(snapshot);
  const places = [
    branches.length > 0 && `on the branch ${CHECKPOINT_BRANCH}`,
    byId.size > 0 && `behind ${count(byId.size, 'ref')}`,
  ]
    .filter(Boolean)
    .join(' and ');
  if (!usesShared(snapshot.config))
    return places ? [ok(`Entire’s checkpoints ${places} are not read, because cc-blame.useShared is off.`)] : [];
  if (!places) {
    const fix = `Run \`cc-blame pull\`, or fetch the branch ${CHECKPOINT_BRANCH}.`;
    const usesEntire = statIfThere(`${snapshot.repository.root}/.entire`) !== undefined;
    return usesEntire ? [warning('This repository uses Entire, but the clone has none of its checkpoints.', fix)] : [];
  }
  const folder = checkpointFolderOf(snapshot);
  const faults = statIfThere(folder) ? listCheckpointFaults(openCheckpointStore(snapshot.store, folder)) : [];
  return [
    ok(`Entire’s checkpoints ${places} are read when a question needs them.`),
    ...[...faults].map(([id, fault]) =>
      warning(
        `Entire’s checkpoint ${id} was not read in full: ${fault}.`,
        'Nothing can be done; the rest of it is used.',
      ),
    ),
  ];
}
