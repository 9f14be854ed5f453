import { ingest } from '../../ingest/ingest.ts';
import { skippedAgents } from '../../pipeline/skipped-agents.ts';
import { type Coverage, coverageOf } from '../../queries/activity/coverage.ts';
import { findLog, type LogQuery, latest } from '../../queries/activity/log.ts';
import { findSession, openScope, type Scope } from '../../queries/activity/scope.ts';
import type { Activity } from '../../store/activity.ts';
import { lastRow } from '../../store/events.ts';
import { type Context, keepsReplies, type Request } from '../context.ts';

export interface LogRequest extends Request, Omit<LogQuery, 'session'> {
  /** Every session on this machine, not only those of the repository. */
  all?: boolean;
  /** Any unique start of an id, or `last`. */
  session?: string;
  /** Only the latest events. */
  limit?: number;
}

export interface LogEvents {
  /** Oldest first. */
  events: Activity[];
  /** The names in the project of the paths that the events hold. Empty for the whole machine. */
  names: Map<string, string | null>;
}

export async function log(
  context: Context,
  request: LogRequest,
): Promise<LogEvents & { hasMore: boolean; coverage: Coverage }> {
  const { scope, query } = await openLog(context, request);
  const { limit = Number.POSITIVE_INFINITY } = request;
  const found = findLog(scope, query, { limit: limit + 1 });
  const coverage = coverageOf(scope, query.session && [query.session]);
  return { ...withNames(scope, latest(found, limit)), hasMore: found.length > limit, coverage };
}

/** Yields the events so far, even if there are none, and then new ones until `signal` aborts. */
export async function* follow(
  context: Context,
  request: LogRequest & { signal: AbortSignal },
): AsyncGenerator<LogEvents> {
  const { followLog } = await import('../../queries/activity/follow.ts');
  const said = new Set<string>();
  const warn = (message: string): void => {
    if (!said.has(message)) context.warn(message);
    said.add(message);
  };
  const started = Date.now();
  const yielded = new Set<string>();
  const noting = (scope: Scope, events: Activity[]): LogEvents => {
    for (const { id } of events) yielded.add(id);
    return withNames(scope, events);
  };
  // Each further round follows a store that has taken the place of the one before, and that holds old events again.
  for (let round = 0; round === 0 || !request.signal.aborted; round++) {
    const { scope, query } = await openLog(context, request);
    const { store, environment, config } = scope.snapshot;
    const after = lastRow(store);
    const found =
      round === 0
        ? findLog(scope, query, { limit: request.limit })
        : findLog(scope, query, {}).filter(({ time }) => time >= started);
    const shown = found.filter(({ row }) => row <= after);
    yield noting(
      scope,
      shown.filter(({ id }) => !yielded.has(id)),
    );

    const locations = context.logLocations({ ...scope.snapshot, folder: request.folder });
    const ingestOptions = {
      ...locations,
      environment,
      keepsReplies: async () => keepsReplies(config),
      skippedAgents: async () => skippedAgents(config),
      warn,
      progress: () => {},
    };
    // What is wrong from the start was said by the first ingestion.
    await ingest(store, { ...ingestOptions, warn: (message) => said.add(message) });
    for await (const next of followLog(scope, query, { after, shown, ingestOptions, signal: request.signal }))
      yield noting(next.scope, next.events);
  }
}

async function openLog(context: Context, request: LogRequest): Promise<{ scope: Scope; query: LogQuery }> {
  const scope = await openScope(await context.snapshot(request), request.folder, request);
  const session = request.session === undefined ? undefined : findSession(scope, request.session);
  return { scope, query: { ...request, session } };
}

function withNames({ kind, nameOf }: Scope, events: Activity[]): LogEvents {
  const names: LogEvents['names'] = new Map();
  for (const event of kind === 'machine' ? [] : events)
    for (const { path } of [event, ...event.writes]) if (path !== null) names.set(path, nameOf(path));
  return { events, names };
}
