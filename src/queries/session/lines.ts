import { namesSession } from '../../model/agent.ts';
import { sessionOf } from '../../model/session.ts';
import type { Snapshot } from '../../pipeline/snapshot.ts';
import { unique } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { findSession, openScope } from '../activity/scope.ts';
import type { BlamedFile } from '../blame.ts';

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
