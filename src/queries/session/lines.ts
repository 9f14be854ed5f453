import { namesSession } from '../../model/agent.ts';
import { sessionOf } from '../../model/session.ts';
import type { BlamedFile } from '../../pipeline/blame-files.ts';
import { blameTargets } from '../../pipeline/blame-files.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { readTextTarget } from '../../snapshot/targets.ts';
import { editsOfEvent } from '../../store/edits.ts';
import { findEvents } from '../../store/events.ts';
import { unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { findSession, openScope } from '../activity/scope.ts';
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

/**
 * The files with only one session's lines, and without those of a folder that have none. `spelled` is any unique start
 * of its id, or `last`. A teammate's session is known only from the verdicts.
 */
export async function onlySession(
  snapshot: Snapshot,
  folder: string,
  spelled: string,
  files: readonly BlamedFile[],
): Promise<{ session: string; files: BlamedFile[] }> {
  const scope = await openScope(snapshot, folder);
  const shared = unique(
    files.flatMap(({ lines }) => lines.flatMap(({ verdict }) => (verdict.shared && verdict.session) || [])),
  );
  const [theirs, another] = shared.filter((id) => namesSession(spelled, id));
  let session: string;
  try {
    session = findSession(scope, spelled).id;
  } catch (error) {
    if (!theirs) throw error;
    if (another)
      throw new UserError(`several sessions start with '${spelled}'`, `Give more of the id, such as ${theirs}.`);
    session = theirs;
  }
  const own = files.map((file) => ({
    ...file,
    lines: file.lines.filter(({ verdict }) => sessionOf(verdict) === session),
  }));
  return { session, files: own.filter((file) => file.folder === null || file.lines.length) };
}
