import type { EventKind } from '../../model/event.ts';
import { type Activity, type ActivityFilter, findActivity, listAllPaths } from '../../store/activity.ts';
import { expandHome } from '../../util/environment.ts';
import { canonicalPath } from '../../util/paths.ts';
import type { Context, Request } from '../context.ts';
import { type Coverage, measureCoverage } from './coverage.ts';
import { findLiteralPart, makePathMatcher } from './globs.ts';
import { makeMatchAdder } from './grep.ts';
import { findSession, makeSessionFilter, openScope, type Scope, type Session } from './scope.ts';

export interface LogRequest extends Request, Omit<LogQuery, 'session'> {
  /** Whether to cover every session on this machine, and not only those of the repository. */
  all?: boolean;
  /** Limits the log to one session, named by any unique start of its id or by `last`. */
  session?: string;
  /** How many of the latest events are wanted. */
  limit?: number;
}

export interface LogEvents {
  /** The events are in order from the oldest. */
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
  const coverage = measureCoverage(scope, query.session && [query.session]);
  return { ...addNames(scope, takeLatest(found, limit)), hasMore: found.length > limit, coverage };
}

export async function openLog(context: Context, request: LogRequest): Promise<{ scope: Scope; query: LogQuery }> {
  const scope = await openScope(await context.snapshot(request), request.folder, request);
  const session = request.session === undefined ? undefined : findSession(scope, request.session);
  return { scope, query: { ...request, session } };
}

export function addNames({ kind, nameOf }: Scope, events: Activity[]): LogEvents {
  const names: LogEvents['names'] = new Map();
  for (const event of kind === 'machine' ? [] : events)
    for (const { path } of [event, ...event.writes]) if (path !== null) names.set(path, nameOf(path));
  return { events, names };
}

export interface LogQuery {
  session?: Session;
  since?: number;
  until?: number;
  kinds?: readonly EventKind[];
  /** An event has to match one of these globs. */
  paths: string[];
  /** Text that an event's prompt, command or reasons must contain. */
  grep?: string;
  /** How much of each prompt or command is wanted. */
  textLength?: number;
}

type Narrowing = Pick<ActivityFilter, 'after' | 'ids' | 'holding' | 'limit'>;

const MAX_PARTIAL_FETCH_EVENTS = 100_000;

/** Finds the events that a query asks for, oldest first. `only` narrows them down further. */
export function findLog(scope: Scope, query: LogQuery, only: Narrowing): Activity[] {
  const { grep } = query;
  const events = findEvents(scope, query, only);
  return grep === undefined ? events : events.map(makeMatchAdder(scope.snapshot, grep));
}

function findEvents(scope: Scope, query: LogQuery, only: Narrowing): Activity[] {
  const { store, environment } = scope.snapshot;
  const anchors = { ...scope, home: environment.home };
  const { session, since, until, kinds } = query;
  const patterns = query.paths.map((pattern) => ({ pattern, matches: makePathMatcher(pattern, anchors) }));
  const touching =
    patterns.length && !only.ids && only.after === undefined
      ? {
          paths: listAllPaths(store).filter((path) => patterns.some(({ matches }) => matches(path))),
          words: query.paths.map(findLiteralPart).filter(Boolean),
        }
      : undefined;
  const filter = {
    sessions: session && [session.id],
    since,
    until,
    kinds,
    touching,
    holding: query.grep,
    textLength: patterns.length || query.grep !== undefined ? undefined : query.textLength,
    ...only,
  };
  const isInScope = session ? makeSessionFilter(scope, session) : scope.includes;
  const tests = patterns.map(({ pattern, matches }) => makeEventMatcher(scope, pattern, matches));
  const isWanted = (event: Activity): boolean =>
    isInScope(event) && (tests.length === 0 || tests.some((test) => test(event)));
  // Some of the latest events may be another project's, so more are fetched until there are enough.
  for (let limit = only.limit; limit !== undefined && limit < MAX_PARTIAL_FETCH_EVENTS; limit = 8 * limit + 1) {
    const events = findActivity(store, { ...filter, limit });
    const wanted = events.filter(isWanted);
    if (wanted.length >= (only.limit ?? 0) || events.length < limit) return takeLatest(wanted, only.limit);
  }
  return takeLatest(findActivity(store, { ...filter, limit: undefined }).filter(isWanted), only.limit);
}

export function takeLatest<Item>(items: Item[], limit = items.length): Item[] {
  return items.slice(Math.max(0, items.length - limit));
}

/** An event touches a path when it reads, writes or searches it, or is a command that names it. */
function makeEventMatcher(
  scope: Scope,
  pattern: string,
  matches: (path: string) => boolean,
): (event: Activity) => boolean {
  const literal = findLiteralPart(pattern);
  const fullPaths = [scope.root, scope.folder].map((folder) => canonicalPath(pattern, folder));
  return ({ kind, path, pathIsCut, writes, text, cwd }) => {
    if (path !== null && (matches(path) || (pathIsCut && fullPaths.some((full) => full.startsWith(path))))) return true;
    if (writes.some((write) => matches(write.path))) return true;
    if (kind !== 'shell' || literal === '' || !text?.includes(literal)) return false;
    const words = text.split(/[\s"'`;|&<>()=,]+/).filter((word) => word.includes(literal) && !word.includes('://'));
    const { home } = scope.snapshot.environment;
    const paths = words.map((word) => expandHome(word.replace(/^\$HOME(?=\/)/, '~'), home));
    return paths.some((named) => matches(canonicalPath(named, cwd ?? scope.root)));
  };
}
