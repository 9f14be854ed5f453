import { refsOfCommits } from '../git/changes/change-refs.ts';
import { readCommits } from '../git/log.ts';
import { listCommits } from '../git/plumbing.ts';
import { resolveCommit } from '../git/repository.ts';
import type { FileStatus } from '../model/change-ref.ts';
import type { Commit, Verdict } from '../model/verdict.ts';
import { type BlamedChange, loadChanges } from '../pipeline/load-changes.ts';
import { chunks, groupBy } from '../util/collections.ts';
import type { Context, Request } from './context.ts';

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

/**
 * Yields each commit of a range with the verdicts on its own change, oldest first. A single revision stands for that
 * commit alone.
 */
export async function* commits(context: Context, request: Request & { range: string }): AsyncGenerator<TracedCommit> {
  const snapshot = await context.repoSnapshot(request, 'export');
  const { repository, gate } = snapshot;
  const { range } = request;
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/s.exec(range) ?? [];
  const end = await resolveCommit(repository, from === undefined ? range : to || 'HEAD');
  const ids =
    from === undefined
      ? [end]
      : await listCommits(repository, [end, `^${await resolveCommit(repository, from || 'HEAD')}`]);
  for (const batch of chunks(ids.reverse(), COMMITS_AT_ONCE)) {
    const commits = await readCommits(repository, batch, { withFiles: true });
    const changes = refsOfCommits(commits).filter(({ path }) => !gate.withholds(path));
    const files = groupBy(await loadChanges(snapshot, { changes }), ({ ref }) => ref.commit);
    for (const commit of commits) yield { commit, files: (files.get(commit.id) ?? []).map(describeFile) };
  }
}

function describeFile({ ref: { path, status = 'modified' }, lines, removedLines }: BlamedChange): TracedFile {
  const [added = [], removed = []] = [lines, removedLines].map((side) =>
    side.map(({ number, verdict }) => ({ number, verdict })),
  );
  return { path, status, added, removed };
}
