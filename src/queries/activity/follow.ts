import { canonicalEventOf } from '../../ingest/audit-dedupe.ts';
import { type IngestOptions, ingest } from '../../ingest/ingest.ts';
import type { Activity } from '../../store/activity.ts';
import { lastRow } from '../../store/events.ts';
import { mayHaveHappened } from './files.ts';
import { findLog, type LogQuery } from './log.ts';
import { openScope, type Scope } from './scope.ts';
import { sourceChanges } from './watch.ts';

/** How many events are remembered, to tell how they ended and to show none twice. */
const MOST_RECENT = 200;

export interface Following {
  /** The store's last row when the events in `shown` were found. */
  after: number;
  shown: Activity[];
  intake: IngestOptions;
  signal: AbortSignal;
}

/** Yields new events as they are recorded. A call that was still going on comes once more if it is denied or fails. */
export async function* followLog(
  start: Scope,
  query: LogQuery,
  following: Following,
): AsyncGenerator<{ scope: Scope; events: Activity[] }> {
  const { snapshot, folder, kind } = start;
  const { store } = snapshot;
  const recent = new Map(following.shown.slice(-MOST_RECENT).map(({ id, outcome }) => [id, outcome]));
  let { after } = following;
  let scope = start;
  for await (const _ of sourceChanges(store.folder, following.intake, following.signal)) {
    await ingest(store, following.intake);
    const upTo = lastRow(store);
    if (upTo > after) scope = await openScope(snapshot, folder, { all: kind === 'machine' });
    // A log's line that was shown may since have been absorbed by the transcript's event.
    for (const [id, outcome] of recent) {
      const keeper = canonicalEventOf(store, id);
      if (keeper !== undefined && !recent.has(keeper)) recent.set(keeper, outcome);
    }
    const ids = [...recent].filter(([, outcome]) => outcome === 'unknown').map(([id]) => id);
    const settled = findLog(scope, query, { ids }).filter(({ outcome }) => outcome !== 'unknown');
    const fresh = findLog(scope, query, { after }).filter(({ id, row }) => row <= upTo && !recent.has(id));
    after = Math.max(after, upTo);
    for (const { id, outcome } of [...settled, ...fresh]) recent.set(id, outcome);
    for (const id of [...recent.keys()].slice(0, -MOST_RECENT)) recent.delete(id);
    const events = [...settled.filter(({ outcome }) => !mayHaveHappened(outcome)), ...fresh];
    if (events.length > 0) yield { scope, events };
  }
}
