import type { Activity } from '../../store/activity.ts';
import type { Context, Request } from '../context.ts';
import { withMatches } from './grep.ts';
import { findLog, latest } from './log.ts';
import { openScope } from './scope.ts';

/** The latest events whose prompt, reason or command holds the text in words that the reader may see, oldest first. */
export async function search(
  context: Context,
  { text, limit, ...request }: Request & { text: string; limit: number },
): Promise<{ events: Activity[]; hasMore: boolean }> {
  const snapshot = await context.repoSnapshot(request, 'log');
  const scope = await openScope(snapshot, request.folder);
  const includes = (event: Activity): boolean =>
    scope.includes(event) && withMatches(snapshot, event, text).matches.length > 0;
  const found = findLog({ ...scope, includes }, { paths: [], grep: text }, { limit: limit + 1 });
  return { events: latest(found, limit), hasMore: found.length > limit };
}
