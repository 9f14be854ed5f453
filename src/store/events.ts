import { type BareEvent, EVENT_SOURCES, type EventKind, type EventSource, type Outcome } from '../model/event.ts';
import { NAME_ID } from './names.ts';
import { OBSERVED_EXACTNESS, SOURCE_BITS } from './schema.ts';
import type { SqlValue, Store } from './store.ts';

export interface StoredEvent extends BareEvent {
  /** The row number rises in the order of ingestion, and stays the same when the event is completed later. */
  row: number;
  /** Every source that saw the event, the most trusted first. The first one is also `source`. */
  sources: EventSource[];
  /** The id of the source file that the event was read from. */
  input: number | null;
}

/** An event has to meet every condition that is given. */
export interface EventFilter {
  session?: string;
  inferredSession?: string;
  prompt?: string;
  subagent?: string;
  path?: string;
  kinds?: readonly EventKind[];
  /** Both `since` and `until` are inclusive. */
  since?: number;
  until?: number;
  /** Only events with a higher `row`. */
  after?: number;
}

/** A row of the view `plain_events`. */
export interface EventRow {
  row: number;
  id: string;
  kind: EventKind;
  agent: string;
  sources: number;
  input: number | null;
  copied: number;
  time: number;
  timed: number;
  ended: number | null;
  outcome: Outcome;
  exactness: number;
  session: string | null;
  inferred_session: string | null;
  subagent: string | null;
  subagent_type: string | null;
  prompt: string | null;
  model: string | null;
  permission_mode: string | null;
  cwd: string | null;
  branch: string | null;
  tool: string | null;
  path: string | null;
  path_is_cut: number;
  text: string | null;
}

const CONDITIONS = {
  session: `session = ${NAME_ID}`,
  inferredSession: `inferred_session = ${NAME_ID}`,
  prompt: `prompt = ${NAME_ID}`,
  subagent: `subagent = ${NAME_ID}`,
  path: 'path = (SELECT id FROM paths WHERE path = ?)',
  kinds: 'kind IN (SELECT value FROM json_each(?))',
  since: 'time >= ?',
  until: 'time <= ?',
  after: 'row > ?',
} satisfies Record<keyof EventFilter, string>;

export function eventById(store: Store, id: string): StoredEvent | undefined {
  const row = store.get<EventRow>('SELECT * FROM plain_events WHERE id = ?', id);
  return row && eventFromRow(row);
}

/** Whether the event's edits come from seeing the files before and after the call. */
export function wasObserved(store: Store, id: string): boolean {
  return store.column('SELECT 1 FROM events WHERE id = ? AND exactness >= ?', id, OBSERVED_EXACTNESS).length > 0;
}

/** Finds the events that match the filter, oldest first. */
export function findEvents(store: Store, filter: EventFilter = {}): StoredEvent[] {
  const keys = (Object.keys(CONDITIONS) as (keyof EventFilter)[]).filter((key) => filter[key] !== undefined);
  const values = keys.map((key) => (key === 'kinds' ? JSON.stringify(filter.kinds) : filter[key]) as SqlValue);
  const chosen = `WHERE row IN (SELECT row FROM events WHERE ${keys.map((key) => CONDITIONS[key]).join(' AND ')})`;
  const sql = `SELECT * FROM plain_events ${keys.length ? chosen : ''} ORDER BY time, row`;
  return store.all<EventRow>(sql, ...values).map(eventFromRow);
}

/** The highest `row` so far, or 0. */
export function lastRow(store: Store): number {
  return store.column<number | null>('SELECT max(row) FROM events')[0] ?? 0;
}

export function eventFromRow(row: EventRow): StoredEvent {
  const sources = EVENT_SOURCES.filter((source) => row.sources & SOURCE_BITS[source]);
  return {
    row: row.row,
    id: row.id,
    kind: row.kind,
    agent: row.agent,
    source: sources[0] ?? 'transcript',
    sources,
    input: row.input,
    copied: Boolean(row.copied),
    time: row.time,
    timed: Boolean(row.timed),
    ended: row.ended,
    session: row.session,
    inferredSession: row.inferred_session,
    subagent: row.subagent === null ? null : { id: row.subagent, type: row.subagent_type },
    prompt: row.prompt,
    model: row.model,
    permissionMode: row.permission_mode,
    cwd: row.cwd,
    branch: row.branch,
    tool: row.tool,
    path: row.path,
    pathIsCut: Boolean(row.path_is_cut),
    outcome: row.outcome,
    text: row.text,
  };
}
