import { findTracked } from '../../git/working-tree/ignored.ts';
import { namesSession } from '../../model/agent.ts';
import { findCheckouts, findForeignSessions } from '../../snapshot/evidence/recorded-paths.ts';
import { findCheckoutAround, makeNamer } from '../../snapshot/path-names.ts';
import { skippedAgents } from '../../snapshot/skipped-agents.ts';
import { isInRepository, type Snapshot } from '../../snapshot/snapshot.ts';
import {
  type Activity,
  listSessionlessEvents,
  listSessionOutlines,
  pathsOfSessions,
  type SessionlessRow,
  type SessionOutline,
} from '../../store/activity.ts';
import { listSourceFiles } from '../../store/source-files.ts';
import { groupBy } from '../../util/collections.ts';
import { UserError } from '../../util/errors.ts';
import { canonicalPath, pathWithin } from '../../util/paths.ts';

/** The part of the evidence that a question is about. Outside a repository, the current folder stands for one. */
export interface Scope {
  snapshot: Snapshot;
  kind: 'repository' | 'folder' | 'machine';
  /** The top of this checkout, or the current folder. */
  root: string;
  /** The folder that the question was asked from. */
  folder: string;
  /** A recorded path's name in the project, in whichever of its checkouts. Null outside it. */
  nameOf: (path: string) => string | null;
  /** The sessions in scope, the latest last. */
  sessions: Session[];
  everySession: Session[];
  /**
   * The ids of the real and inferred sessions in scope. The field is absent when some events in scope have no session.
   */
  sessionIds?: string[];
  includes: (event: Activity) => boolean;
  /** The audit logs that git tracks, which may be a colleague's, by the id of their source file. */
  trackedLogs: Map<number | null, string>;
}

export interface Session extends Omit<SessionOutline, 'input'> {
  /** The path of the log, if the session is known only from a log that git tracks. */
  trackedLog: string | null;
}

/**
 * Works out which sessions and events a question covers. `keepsForeign` skips the slow search for sessions that worked
 * on other projects in this project's folders.
 */
export async function openScope(
  snapshot: Snapshot,
  currentFolder: string,
  { all = false, keepsForeign = false } = {},
): Promise<Scope> {
  const { store, repository } = snapshot;
  const folder = canonicalPath(currentFolder);
  const [roots, foreign, trackedLogs] = await Promise.all([
    isInRepository(snapshot) ? findCheckouts(snapshot) : [folder],
    isInRepository(snapshot) && !all && !keepsForeign ? findForeignSessions(snapshot) : [],
    findTrackedLogs(snapshot),
  ]);
  const nameOf = makeNamer(roots);
  const skipped = skippedAgents(snapshot.config);
  const isOn = ({ agent }: { agent: string }): boolean => !skipped.includes(agent);
  const everySession = listSessionOutlines(store)
    .filter(isOn)
    .map(({ input, ...outline }): Session => ({ ...outline, trackedLog: trackedLogs.get(input) ?? null }))
    .sort((a, b) => a.last - b.last);
  const common = { snapshot, root: repository?.root ?? folder, folder, nameOf, everySession, trackedLogs };
  if (all) return { ...common, kind: 'machine', sessions: everySession, includes: isOn };

  const isHere = (path: string | null): boolean => path !== null && nameOf(path) !== null;
  const real = groupBy(
    everySession.filter(({ inferred }) => !inferred),
    ({ folders }) => folders.some(isHere),
  );
  const elsewhere = pathsOfSessions(
    store,
    (real.get(false) ?? []).map(({ id }) => id),
  );
  const ids = new Set([
    ...(real.get(true) ?? []).map(({ id }) => id),
    ...elsewhere.flatMap(([id, path]) => (isHere(path) ? id : [])),
  ]);
  const others = new Set<string | null>(foreign);
  for (const id of foreign) ids.delete(id);
  const ownLogs = new Set(
    listSourceFiles(store, 'audit-log').flatMap(({ id, path }) => (repository && isHere(path) ? id : [])),
  );
  const sessionless = pickOwnSessionless(snapshot, listSessionlessEvents(store), isHere, ownLogs);
  const rows = new Set(sessionless.map(([row]) => row));
  const stretches = groupBy(sessionless, ([, , label]) => label);
  const sessions = everySession.flatMap((session) => {
    const stretch = session.inferred ? stretches.get(session.id) : undefined;
    if (stretch) return { ...session, first: stretch[0]?.[1] ?? 0, last: stretch.at(-1)?.[1] ?? 0 };
    return ids.has(session.id) ? session : [];
  });
  return {
    ...common,
    kind: repository ? 'repository' : 'folder',
    sessions: sessions.sort((a, b) => a.last - b.last),
    sessionIds: stretches.has(null) ? undefined : sessions.map(({ id }) => id),
    includes: ({ agent, session, row, path }) =>
      isOn({ agent }) &&
      ((session === null ? rows.has(row) : ids.has(session)) || (isHere(path) && !others.has(session))),
  };
}

/** Finds the session that a unique start of its id, or `last`, names. Sessions in scope are tried first. */
export function findSession({ sessions, everySession }: Scope, spelled: string): Session {
  const start = spelled.replace(/\?$/, '').toLowerCase();
  const matching = (list: Session[]): Session[] => list.filter(({ id }) => namesSession(start, id));
  const inScope = spelled === 'last' ? sessions.slice(-1) : matching(sessions);
  const found = inScope.length ? inScope : matching(everySession);
  const session = found.length === 1 ? found[0] : found.find(({ id }) => id === spelled);
  if (session) return session;
  if (found.length > 1) {
    const some = found.slice(-5).map(({ id }) => id.slice(0, start.length + 8));
    throw new UserError(
      `${found.length} sessions start with '${spelled}'`,
      `Give more of the id, such as ${some.join(', ')}.`,
    );
  }
  const cause = spelled === 'last' ? 'no session has worked here' : `no session starts with '${spelled}'`;
  throw new UserError(cause, 'Run `cc-blame sessions --all` to list those on this machine.');
}

/**
 * Makes a test of whether an event of `session` is shown with it. An inferred session may mix the calls of several
 * projects.
 */
export function makeSessionFilter(scope: Scope, session: Session): (event: Activity) => boolean {
  return session.inferred && scope.sessions.includes(session) ? scope.includes : () => true;
}

/**
 * Picks this project's events among those that have no session, since a log for the whole machine names no project. A
 * call outside every project, such as a write to Claude's memory, belongs to the same project as the last call inside
 * one. At the start of a session, the first call inside a project decides.
 */
function pickOwnSessionless(
  snapshot: Snapshot,
  rows: SessionlessRow[],
  isHere: (path: string | null) => boolean,
  ownLogs: Set<number | null>,
): SessionlessRow[] {
  const sideOf = ([, , , location, input]: SessionlessRow): boolean | undefined => {
    if (isHere(location) || ownLogs.has(input)) return true;
    return location !== null && findCheckoutAround(snapshot, location) !== null ? false : undefined;
  };
  return [...groupBy(rows, ([, , label]) => label)].flatMap(([label, stretch]) => {
    if (label === null) return stretch.filter(sideOf);
    const sides = stretch.map(sideOf);
    let isOurs = sides.find((side) => side !== undefined);
    return stretch.filter((_, index) => {
      isOurs = sides[index] ?? isOurs;
      return isOurs;
    });
  });
}

async function findTrackedLogs({ store, repository }: Snapshot): Promise<Scope['trackedLogs']> {
  if (!repository || repository.bare) return new Map();
  const logs = listSourceFiles(store, 'audit-log').flatMap(({ id, path }) => {
    const name = pathWithin(repository.root, path);
    return name ? [[id, name] as const] : [];
  });
  const tracked = await findTracked(
    repository.root,
    logs.map(([, name]) => name),
  );
  return new Map(logs.filter(([, name]) => tracked.has(name)));
}
