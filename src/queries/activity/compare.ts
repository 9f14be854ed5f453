import { readCommits } from '../../git/log.ts';
import { resolveCommit } from '../../git/repository.ts';
import { isLogOnly } from '../../model/activity.ts';
import type { ComparedSideJson, CompareJson, ReadCountJson } from '../../model/json/activity.ts';
import type { Commit } from '../../model/verdict.ts';
import type { Activity } from '../../store/activity.ts';
import { UserError } from '../../util/errors.ts';
import type { Context, Request } from '../context.ts';
import { measureCoverage } from './coverage.ts';
import { groupByFile, hasPath, mayHaveHappened, nameFile } from './files.ts';
import { findSession, openScope, type Scope, type Session } from './scope.ts';
import { loadSessionEvents, type SessionSummary, summarizeSession } from './sessions.ts';

export interface Comparison {
  /** The commit that divides the two sides, and how many sessions were going on at that moment. */
  around: { commit: Commit; leftOut: number } | null;
  sides: [Side, Side];
  /** The files that either side read, the most often read first. */
  files: CompareJson['files'];
}

export interface Side extends Omit<ComparedSideJson, 'sessions'> {
  sessions: SessionSummary[];
}

/** Compares two sessions, or up to `limit` on each side of a commit. */
export async function compare(
  context: Context,
  request: Request & ({ ids: [string, string] } | { around: string; limit: number }),
): Promise<Comparison> {
  if ('around' in request) {
    const snapshot = await context.repoSnapshot(request, 'compare --around');
    const id = await resolveCommit(snapshot.repository, request.around);
    const [scope, [commit]] = await Promise.all([
      openScope(snapshot, request.folder),
      readCommits(snapshot.repository, [id]),
    ]);
    return compareAround(scope, commit as Commit, request.limit);
  }
  const scope = await openScope(await context.snapshot(request), request.folder);
  const [a, b] = request.ids;
  const [first, second] = [findSession(scope, a), findSession(scope, b)];
  if (first.id !== second.id) return compareSessions(scope, [first], [second]);
  throw new UserError(
    `'${a}' and '${b}' are the same session`,
    'Run `cc-blame compare A B` with ids from `cc-blame sessions`, or `cc-blame compare --around REV`.',
  );
}

function compareSessions(scope: Scope, first: Session[], second: Session[]): Comparison {
  const events = loadSessionEvents(scope, [...first, ...second], { textLength: 0 });
  const isRead = (event: Activity): boolean => event.kind === 'read' && mayHaveHappened(event.outcome);
  const reads = [...events].flatMap(([session, own]) =>
    own
      .filter(isRead)
      .filter(hasPath)
      .map((event) => ({ path: event.path, event, session })),
  );
  const knowsReads = (side: Session[]): boolean =>
    !side.every(isLogOnly) || reads.some(({ session }) => side.includes(session));
  const byFile = groupByFile(scope, reads).sort((a, b) => b.length - a.length);
  const files = byFile.map((all) => {
    const countIn = (side: Session[]): ReadCountJson | null => {
      const own = all.filter(({ session }) => side.includes(session));
      return knowsReads(side) ? { reads: own.length, sessions: new Set(own.map(({ session }) => session)).size } : null;
    };
    return { ...nameFile(scope, all[0].path, all[0].event), a: countIn(first), b: countIn(second) };
  });
  const describeSide = (sessions: Session[]): Side => ({
    sessions: sessions.map((session) => summarizeSession(scope, session, events.get(session) ?? [])),
    knowsReads: knowsReads(sessions),
    coverage: measureCoverage(scope, sessions),
  });
  return { around: null, sides: [describeSide(first), describeSide(second)], files };
}

/** Compares the `limit` sessions that ended last before a commit with those that started first after it. */
function compareAround(scope: Scope, commit: Commit, limit: number): Comparison {
  const own = scope.sessions.filter(({ timed, trackedLog }) => timed && trackedLog === null);
  // Git rounds a commit's time down to the second, so a session that ended within that second counts as earlier.
  const before = own.filter(({ first, last }) => first < commit.committed && last < commit.committed + 1000);
  const after = own.filter(({ first }) => first >= commit.committed).sort((a, b) => a.first - b.first);
  if (own.length === 0)
    throw new UserError('no session has worked here', 'Run `cc-blame sessions` to see what was searched.');
  const around = { commit, leftOut: own.length - before.length - after.length };
  return { ...compareSessions(scope, before.slice(-limit), after.slice(0, limit)), around };
}
