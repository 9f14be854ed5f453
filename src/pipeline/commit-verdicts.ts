import type { ChangeVerdicts } from '../attribution/change-verdicts.ts';
import { refOfDelta } from '../git/changes/change-refs.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { type CommitDiff, type CommitFile, diffCommitFiles } from '../snapshot/history/commit-diffs.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { groupBy } from '../util/collections.ts';
import { attributeChanges } from './attribute-changes.ts';

export interface AttributedDiff extends CommitDiff {
  verdicts: ChangeVerdicts;
}

/** Each commit's change to a file on its own, with the verdicts that blame would give right after it. */
export async function attributeCommitFiles(
  snapshot: RepoSnapshot,
  files: readonly CommitFile[],
): Promise<AttributedDiff[]> {
  if (files.length === 0) return [];
  const commits = [...new Set(files.map(({ commit }) => commit))];
  const parents = new Set(commits.flatMap((commit) => commit.parents));
  const tips = commits.map(({ id }) => id).filter((id) => !parents.has(id));
  const refs = files.map(({ commit, delta }) => refOfDelta(commit.id, delta));
  const [diffs, verdictsOf] = await Promise.all([
    diffCommitFiles(snapshot.repository, files),
    attributeChanges(snapshot, tips, [...groupBy(refs, (ref) => ref.path).values()]),
  ]);
  return diffs.map((diff, index) => ({ ...diff, verdicts: verdictsOf(refs[index] as ChangeRef) }));
}
