import { canonicalEventOf } from '../../ingest/audit-dedupe.ts';
import { type IngestOptions, ingest } from '../../ingest/ingest.ts';
import { skippedAgents } from '../../snapshot/skipped-agents.ts';
import type { Activity } from '../../store/activity.ts';
import { lastRow } from '../../store/events.ts';
import { type Context, keepsReplies } from '../context.ts';
import { mayHaveHappened } from './files.ts';
import { addNames, findLog, type LogEvents, type LogQuery, type LogRequest, openLog } from './log.ts';
import { openScope, type Scope } from './scope.ts';
import { watchSources } from './watch.ts';

/** Yields the events so far, even if there are none, and then new ones until `signal` aborts. */
export async function* follow(
  context: Context,
  request: LogRequest & { signal: AbortSignal },
): AsyncGenerator<LogEvents> {
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (!warned.has(message)) context.warn(message);
    warned.add(message);
  };
  const started = Date.now();
  const yielded = new Set<string>();
  const noteYielded = (scope: Scope, events: Activity[]): LogEvents => {
    for (const { id } of events) yielded.add(id);
    return addNames(scope, events);
  };
  // Another round starts when the store has been replaced. The new store holds the old events again, so those are
  // filtered out.
  for (let round = 0; round === 0 || !request.signal.aborted; round++) {
    const { scope, query } = await openLog(context, request);
    const { store, config } = scope.snapshot;
    const after = lastRow(store);
    const found =
      round === 0
        ? findLog(scope, query, { limit: request.limit })
        : findLog(scope, query, {}).filter(({ time }) => time >= started);
    const shown = found.filter(({ row }) => row <= after);
    yield noteYielded(
      scope,
      shown.filter(({ id }) => !yielded.has(id)),
    );

    const ingestOptions = {
      ...context.logLocations({ ...scope.snapshot, folder: request.folder }),
      keepsReplies: async () => keepsReplies(config),
      skippedAgents: async () => skippedAgents(config),
      warn,
      progress: () => {},
    };
    // `openLog` has already warned of the existing faults, so this pass only collects their messages, to keep them from
    // being repeated.
    await ingest(store, { ...ingestOptions, warn: (message) => warned.add(message) });
    for await (const next of followLog(scope, query, { after, shown, ingestOptions, signal: request.signal }))
      yield noteYielded(next.scope, next.events);
  }
}

/** This many of the latest events are remembered, so that a later failure is reported and no event is shown twice. */
const MAX_RECENT_EVENTS = 200;

export interface Following {
  /** The store's last row when the events in `shown` were found. */
  after: number;
  shown: Activity[];
  ingestOptions: IngestOptions;
  signal: AbortSignal;
}

/**
 * Yields new events as they are recorded. A call that was still going on comes once more if it is denied or fails.
 * It ends early when the store has been deleted or replaced.
 */
async function* followLog(
  start: Scope,
  query: LogQuery,
  following: Following,
): AsyncGenerator<{ scope: Scope; events: Activity[] }> {
  const { snapshot, folder, kind } = start;
  const { store } = snapshot;
  const recent = new Map(following.shown.slice(-MAX_RECENT_EVENTS).map(({ id, outcome }) => [id, outcome]));
  let { after } = following;
  let scope = start;
  for await (const _ of watchSources(following.ingestOptions, following.signal)) {
    if (store.files?.areReplaced()) return;
    await ingest(store, following.ingestOptions);
    // If the store was deleted during the ingestion, the new events have to reach the new store before they are shown.
    if (store.files?.areReplaced()) return;
    const upTo = lastRow(store);
    if (upTo > after) scope = await openScope(snapshot, folder, { all: kind === 'machine' });
    // An event from an audit log may have been merged into the transcript's event since it was shown, and must not be
    // shown again under the new id.
    for (const [id, outcome] of recent) {
      const canonical = canonicalEventOf(store, id);
      if (canonical !== undefined && !recent.has(canonical)) recent.set(canonical, outcome);
    }
    const ids = [...recent].filter(([, outcome]) => outcome === 'unknown').map(([id]) => id);
    const settled = findLog(scope, query, { ids }).filter(({ outcome }) => outcome !== 'unknown');
    const fresh = findLog(scope, query, { after }).filter(({ id, row }) => row <= upTo && !recent.has(id));
    after = Math.max(after, upTo);
    for (const { id, outcome } of [...settled, ...fresh]) recent.set(id, outcome);
    for (const id of [...recent.keys()].slice(0, -MAX_RECENT_EVENTS)) recent.delete(id);
    const events = [...settled.filter(({ outcome }) => !mayHaveHappened(outcome)), ...fresh];
    if (events.length > 0) yield { scope, events };
  }
}
