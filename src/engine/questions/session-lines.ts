import { readTextTarget } from '../../pipeline/targets.ts';
import { openScope } from '../../queries/activity/scope.ts';
import { blameTargets } from '../../queries/blame.ts';
import { editsOfEvent } from '../../store/edits.ts';
import { findEvents } from '../../store/events.ts';
import { unique } from '../../util/collections.ts';
import type { Context, Request } from '../context.ts';
import { blameOptionsOf } from '../selection.ts';

/** The lines that are still a session's, in the files that it edited. Paths are absolute, and numbers count from 1. */
export async function sessionLines(
  context: Context,
  request: Request & { session: string },
): Promise<{ path: string; numbers: number[] }[]> {
  const snapshot = await context.repoSnapshot(request, 'sessions');
  const { store, repository } = snapshot;
  const { nameOf } = await openScope(snapshot, request.folder);
  const events = findEvents(store, { session: request.session, kinds: ['edit', 'shell'] });
  const names = unique(events.flatMap(({ id }) => editsOfEvent(store, id)).flatMap(({ path }) => nameOf(path) ?? []));
  const targets = names.sort().flatMap((name) => readTextTarget(snapshot, name) ?? []);
  const files = await blameTargets(snapshot, targets, await blameOptionsOf(snapshot, request));
  return files.map(({ path, lines }) => ({
    path: `${repository.root}/${path}`,
    numbers: lines.filter(({ verdict }) => verdict.session === request.session).map(({ number }) => number),
  }));
}
