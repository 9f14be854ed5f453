import { type TracedCommit, traceCommits } from '../../queries/commits.ts';
import type { Context, Request } from '../context.ts';

/** Each commit's own change, with its verdicts. */
export async function* commits(context: Context, request: Request & { range: string }): AsyncGenerator<TracedCommit> {
  const snapshot = await context.repoSnapshot(request, 'export');
  for await (const { commit, files } of traceCommits(snapshot, request.range))
    yield { commit, files: files.filter(({ path }) => !snapshot.gate.withholds(path)) };
}
