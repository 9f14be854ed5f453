import { findLog, latest } from '../../queries/activity/log.ts';
import { openScope } from '../../queries/activity/scope.ts';
import type { Activity } from '../../store/activity.ts';
import { findEvents } from '../../store/events.ts';
import type { Context, Request } from '../context.ts';

/**
 * The latest events whose prompt, reason or command holds the text, oldest first. Unlike `log`, it leaves out what a
 * session of this repository did in another project.
 */
export async function search(
  context: Context,
  { text, limit, ...request }: Request & { text: string; limit: number },
): Promise<{ events: Activity[]; hasMore: boolean }> {
  const snapshot = await context.repoSnapshot(request, 'log');
  const scope = await openScope(snapshot, request.folder);
  const isHere = (path: string | null): boolean => path !== null && scope.nameOf(path) !== null;
  const ledToEditHere = ({ kind, id }: Activity): boolean =>
    kind === 'prompt' && findEvents(snapshot.store, { prompt: id, kinds: ['edit'] }).some(({ path }) => isHere(path));
  const includes = (event: Activity): boolean =>
    scope.includes(event) && (isHere(event.path ?? event.cwd) || ledToEditHere(event));
  const found = findLog({ ...scope, includes }, { paths: [], grep: text }, { limit: limit + 1 });
  return { events: latest(found, limit), hasMore: found.length > limit };
}
