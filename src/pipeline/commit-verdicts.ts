import { groupBy } from '../util/collections.ts';
import { Explainer } from './attribute-changes.ts';
import { keyOf, refOfDelta } from './change-ref.ts';
import { type CommitDiff, type CommitFile, diffCommitFiles } from './history/commit-diffs.ts';
import type { RepoSnapshot } from './snapshot.ts';
import type { ChangeVerdicts } from './verdicts.ts';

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
  const [diffs, explained] = await Promise.all([
    diffCommitFiles(snapshot.repository, files),
    new Explainer(snapshot, tips).explain([...groupBy(refs, (ref) => ref.path).values()]),
  ]);
  const changes = new Map(explained.flatMap((file) => [...file]));
  return diffs.map((diff) => ({
    ...diff,
    verdicts: changes.get(keyOf(refOfDelta(diff.commit.id, diff.delta))) as ChangeVerdicts,
  }));
}
