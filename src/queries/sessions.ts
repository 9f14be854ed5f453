import { readCommits } from '../git/log.ts';
import { resolveCommit } from '../git/repository.ts';
import type { Commit } from '../model/verdict.ts';
import { UserError } from '../util/errors.ts';
import { type Comparison, compareAround, compareSessions } from './activity/compare.ts';
import { type Coverage, coverageOf } from './activity/coverage.ts';
import { latest } from './activity/log.ts';
import { findSession, openScope, type Scope, type Session } from './activity/scope.ts';
import type { SessionStory } from './activity/session.ts';
import { eventsOfSessions, type SessionSummary, summariseSessions } from './activity/sessions.ts';
import type { Context, Request } from './context.ts';
import type { SessionPatch } from './session/patch.ts';

/** The latest first. `total` counts those beyond `limit` too. */
export async function sessions(
  context: Context,
  request: Request & { all?: boolean; since?: number; until?: number; limit?: number },
): Promise<{ sessions: SessionSummary[]; total: number; coverage: Coverage }> {
  const { folder, since = 0, until = Number.POSITIVE_INFINITY, limit } = request;
  const scope = await openScope(await context.snapshot(request), folder, request);
  const found = scope.sessions.filter(({ first, last }) => last >= since && first <= until);
  const sessions = summariseSessions(scope, latest(found, limit).reverse());
  return { sessions, total: found.length, coverage: coverageOf(scope) };
}

/** `id` is any unique start of one, or `last`. */
export async function session(
  context: Context,
  request: Request & { all?: boolean; id: string },
): Promise<SessionStory> {
  const { tellSession } = await import('./activity/session.ts');
  const scope = await openScope(await context.snapshot(request), request.folder, request);
  return tellSession(scope, findSession(scope, request.id));
}

/** What still stands of a session's work in the working tree. The patch's paths start from `root`. */
export async function sessionPatch(
  context: Context,
  request: Request & { all?: boolean; id: string; turn?: number; withConflicts?: boolean },
): Promise<SessionPatch & { session: string; root: string }> {
  const { sessionPatch } = await import('./session/patch.ts');
  const snapshot = await context.repoSnapshot(request, 'sessions ID --patch');
  const { root, bare } = snapshot.repository;
  if (bare) throw new UserError('there is no working tree here', 'Run `cc-blame sessions ID --patch` in a checkout.');
  const scope = await openScope(snapshot, request.folder, request);
  const session = findSession(scope, request.id);
  const turn = request.turn === undefined ? undefined : await findTurn(scope, session, request.turn);
  const patch = await sessionPatch(snapshot, session.id, { turn, withConflicts: request.withConflicts });
  return { ...patch, session: session.id, root };
}

/** The ids of the events of the turn that `sessions ID` shows under this number. */
async function findTurn(scope: Scope, session: Session, number: number): Promise<Set<string>> {
  const { groupTurns } = await import('./activity/turns.ts');
  const turns = groupTurns(eventsOfSessions(scope, [session]).get(session) ?? []);
  const turn = turns.find((one) => one.number === number);
  if (turn) return new Set(turn.events.map(({ id }) => id));
  const last = turns.at(-1)?.number;
  throw new UserError(
    `the session has no turn ${number}`,
    last
      ? `Its last is turn ${last}; \`cc-blame sessions ID\` shows them.`
      : 'Its prompts are not known, so leave out --turn.',
  );
}

/** Two sessions, or up to `limit` on each side of a commit. */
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
