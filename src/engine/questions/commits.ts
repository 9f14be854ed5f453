import { type TracedCommit, traceCommits } from '../../queries/commits.ts';
import type { Context, Request } from '../context.ts';

/** Each commit's own change, with its verdicts. */
export async function* commits(context: Context, request: Request & { range: string }): AsyncGenerator<TracedCommit> {
  yield* traceCommits(await context.repoSnapshot(request, 'export'), request.range);
}
