import { groupBy } from '../model/collections.ts';
import { keyOf, refOfDelta } from './changes.ts';
import { type CommitDiff, type CommitFile, diffCommitFiles } from './commit-diffs.ts';
import { Explainer } from './explain.ts';
import type { Project } from './project.ts';
import type { ExplainedChange } from './verdicts.ts';

export interface JudgedDiff extends CommitDiff {
  verdicts: ExplainedChange;
}

/** Each commit's change to a file on its own, with the verdicts that blame would give right after it. */
export async function judgeCommitFiles(project: Project, files: readonly CommitFile[]): Promise<JudgedDiff[]> {
  if (files.length === 0) return [];
  const commits = [...new Set(files.map(({ commit }) => commit))];
  const parents = new Set(commits.flatMap((commit) => commit.parents));
  const tips = commits.map(({ id }) => id).filter((id) => !parents.has(id));
  const refs = files.map(({ commit, delta }) => refOfDelta(commit.id, delta));
  const [diffs, explained] = await Promise.all([
    diffCommitFiles(project.repository, files),
    new Explainer(project, tips).explain([...groupBy(refs, (ref) => ref.path).values()]),
  ]);
  const changes = new Map(explained.flatMap((file) => [...file]));
  return diffs.map((diff) => ({
    ...diff,
    verdicts: changes.get(keyOf(refOfDelta(diff.commit.id, diff.delta))) as ExplainedChange,
  }));
}
