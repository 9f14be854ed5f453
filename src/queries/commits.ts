import type { FileStatus } from '../git/changes/deltas.ts';
import { readCommits } from '../git/log.ts';
import { listCommits } from '../git/plumbing.ts';
import { resolveCommit } from '../git/repository.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import { type AttributedDiff, attributeCommitFiles } from '../pipeline/commit-verdicts.ts';
import { addedBy, indexesBetween } from '../snapshot/history/commit-diffs.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { chunks, groupBy } from '../util/collections.ts';
import type { Context, Request } from './context.ts';

/** Each commit's own change, with its verdicts. */
export async function* commits(context: Context, request: Request & { range: string }): AsyncGenerator<TracedCommit> {
  const snapshot = await context.repoSnapshot(request, 'export');
  for await (const { commit, files } of traceCommits(snapshot, request.range))
    yield { commit, files: files.filter(({ path }) => !snapshot.gate.withholds(path)) };
}

export interface TracedFile {
  path: string;
  status: FileStatus;
  /** Numbered from 1: added lines as in the commit, removed ones as in its parent. */
  added: { number: number; verdict: Verdict }[];
  removed: { number: number; verdict: Verdict }[];
}

export interface TracedCommit {
  commit: Commit;
  files: TracedFile[];
}

const COMMITS_AT_ONCE = 200;

/** Each commit of a range with the verdicts on its own change, oldest first. A lone commit is just that one. */
export async function* traceCommits(snapshot: RepoSnapshot, range: string): AsyncGenerator<TracedCommit> {
  const { repository } = snapshot;
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? [];
  const end = await resolveCommit(repository, from === undefined ? range : to || 'HEAD');
  const ids =
    from === undefined
      ? [end]
      : await listCommits(repository, [end, `^${await resolveCommit(repository, from || 'HEAD')}`]);
  for (const batch of chunks(ids.reverse(), COMMITS_AT_ONCE)) {
    const commits = await readCommits(repository, batch, { withFiles: true });
    const files = commits.flatMap((commit) => commit.files.map((delta) => ({ commit, delta })));
    const diffs = groupBy(await attributeCommitFiles(snapshot, files), (diff) => diff.commit.id);
    for (const commit of commits) yield { commit, files: (diffs.get(commit.id) ?? []).map(traceFile) };
  }
}

function traceFile(diff: AttributedDiff): TracedFile {
  const { delta, ranges, verdicts } = diff;
  const removed = ranges.flatMap(([start, end]) => indexesBetween(start, end));
  return {
    path: delta.path,
    status: delta.status,
    added: addedBy(diff).map((index) => ({ number: index + 1, verdict: verdicts.added(index) })),
    removed: removed.map((index) => ({ number: index + 1, verdict: verdicts.removed(index) })),
  };
}
