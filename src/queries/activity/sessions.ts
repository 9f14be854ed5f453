import { isLogOnly, outcomeOf } from '../../model/activity.ts';
import type { SessionSummaryJson } from '../../model/json/activity.ts';
import { type Activity, type ActivityFilter, findActivity, firstPrompt } from '../../store/activity.ts';
import { sessionById } from '../../store/sessions.ts';
import { groupBy, unique } from '../../util/collections.ts';
import type { Context, Request } from '../context.ts';
import { type Coverage, measureCoverage } from './coverage.ts';
import { groupByFile, listEventWrites, mayHaveHappened, nameFile } from './files.ts';
import { takeLatest } from './log.ts';
import { makeSessionFilter, openScope, type Scope, type Session } from './scope.ts';

export type SessionSummary = Session & Pick<SessionSummaryJson, 'title' | 'branch' | 'prompts' | 'written'>;

/** Lists sessions, the latest first. `total` also counts the sessions beyond `limit`. */
export async function sessions(
  context: Context,
  request: Request & { all?: boolean; since?: number; until?: number; limit?: number },
): Promise<{ sessions: SessionSummary[]; total: number; coverage: Coverage }> {
  const { folder, since = 0, until = Number.POSITIVE_INFINITY, limit } = request;
  const scope = await openScope(await context.snapshot(request), folder, request);
  const found = scope.sessions.filter(({ first, last }) => last >= since && first <= until);
  const shown = takeLatest(found, limit).reverse();
  const events = loadSessionEvents(scope, shown, { textLength: 0, kinds: ['prompt', 'edit', 'shell'] });
  const sessions = [...events].map(([session, own]) => summarizeSession(scope, session, own));
  return { sessions, total: found.length, coverage: measureCoverage(scope) };
}

export function loadSessionEvents(
  scope: Scope,
  sessions: Session[],
  filter: ActivityFilter = {},
): Map<Session, Activity[]> {
  const events = findActivity(scope.snapshot.store, { sessions: sessions.map(({ id }) => id), ...filter });
  const byId = groupBy(events, (event) => event.session ?? event.inferredSession);
  return new Map(
    sessions.map((session) => [session, (byId.get(session.id) ?? []).filter(makeSessionFilter(scope, session))]),
  );
}

export function summarizeSession(scope: Scope, session: Session, events: Activity[]): SessionSummary {
  const { store } = scope.snapshot;
  const prompts = events.filter(({ kind }) => kind === 'prompt').length;
  const writings = listEventWrites(events).filter((writing) => mayHaveHappened(outcomeOf(writing)));
  const written = groupByFile(scope, writings).map((all) => ({
    ...nameFile(scope, all[0].path, all[0].event),
    times: all.length,
  }));
  // Claude Code records a detached head as the branch HEAD.
  const branches = unique(events.flatMap(({ branch }) => branch ?? []).reverse());
  return {
    ...session,
    title: sessionById(store, session.id)?.title ?? firstPrompt(store, session.id),
    branch: branches.find((branch) => branch !== 'HEAD') ?? branches[0] ?? null,
    prompts: prompts === 0 && isLogOnly(session) ? null : prompts,
    written: written.sort((a, b) => b.times - a.times),
  };
}
