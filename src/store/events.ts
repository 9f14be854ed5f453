import { type BareEvent, EVENT_SOURCES, type EventKind, type EventSource } from '../model/event.ts';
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
  subagent?: string;
  path?: string;
  kinds?: readonly EventKind[];
  /** Both `since` and `until` are inclusive. */
  since?: number;
  until?: number;
  /** Only events with a higher `row`. */
  after?: number;
}

export const EVENT_CONDITIONS = {
  session: `session = ${NAME_ID}`,
  inferredSession: `inferred_session = ${NAME_ID}`,
  subagent: `subagent = ${NAME_ID}`,
  path: 'path = (SELECT id FROM paths WHERE path = ?)',
  kinds: 'kind IN (SELECT value FROM json_each(?))',
  since: 'time >= ?',
  until: 'time <= ?',
  after: 'row > ?',
} satisfies Record<keyof EventFilter, string>;

/** The table `events` has these columns with ids for names and paths, and the view `plain_events` has them spelled out. */
export const EVENT_COLUMNS = `row, id, kind, agent, sources, input, copied, time, timed, ended, outcome, session,
  inferred_session, subagent, prompt, model, permission_mode, cwd, branch, tool, path, path_is_cut`;

/** The values of `EVENT_COLUMNS`, followed by the event's text and its subagent's type. */
// biome-ignore format: in the order of the columns
export type EventRow<Name> = [
  row: number, id: string, kind: EventKind, agent: string, sources: number, input: number | null, copied: number,
  time: number, timed: number, ended: number | null, outcome: BareEvent['outcome'], session: Name, inferred: Name,
  subagent: Name, prompt: Name, model: Name, mode: Name, cwd: Name, branch: Name, tool: Name, path: Name,
  pathIsCut: number, text: string | null, subagentType: string | null,
];

export const SOURCES_BY_BITS = Array.from({ length: 8 }, (_, bits) =>
  EVENT_SOURCES.filter((source) => bits & SOURCE_BITS[source]),
);

export function eventById(store: Store, id: string): StoredEvent | undefined {
  return findEventsWhere(store, 'id = ?', id)[0];
}

/** Returns the text of an event that is a shell command, and null for any other event. */
export function readCommand(store: Store, id: string): string | null {
  return store.column<string | null>("SELECT text FROM events WHERE id = ? AND kind = 'shell'", id)[0] ?? null;
}

/** Whether the event's edits come from seeing the files before and after the call. */
export function wasObserved(store: Store, id: string): boolean {
  return store.column('SELECT 1 FROM events WHERE id = ? AND exactness >= ?', id, OBSERVED_EXACTNESS).length > 0;
}

/** Finds the events that match the filter, oldest first. */
export function findEvents(store: Store, filter: EventFilter = {}): StoredEvent[] {
  return findEventsWhere(store, ...buildCondition(EVENT_CONDITIONS, filter));
}

/** Finds the events that meet a condition in SQL on the table `events`, oldest first. */
export function findEventsWhere(store: Store, condition: string, ...values: SqlValue[]): StoredEvent[] {
  // The driver makes a row's object several times more slowly than V8 parses the same values as JSON.
  const sql = `SELECT json_array(${EVENT_COLUMNS}, text, subagent_type) FROM plain_events
    WHERE row IN (SELECT row FROM events WHERE ${condition})`;
  const asItIs = (name: string | null): string | null => name;
  const events = store.column<string>(sql, ...values).map((row) => eventFromRow(JSON.parse(row), asItIs, asItIs));
  return events.sort(byTime);
}

/** Joins the conditions for which the filter has a value, and lists those values. Lists and objects are passed as JSON. */
export function buildCondition<Filter>(
  conditions: { [Key in keyof Filter]?: string },
  filter: Filter,
): [condition: string, ...values: SqlValue[]] {
  const keys = (Object.keys(conditions) as (keyof Filter)[]).filter((key) => filter[key] !== undefined);
  const values = keys.map((key) => (typeof filter[key] === 'object' ? JSON.stringify(filter[key]) : filter[key]));
  return [keys.map((key) => conditions[key]).join(' AND ') || 'true', ...(values as SqlValue[])];
}

export const byTime = (a: StoredEvent, b: StoredEvent): number => a.time - b.time || a.row - b.row;

/** The highest `row` so far, or 0. */
export function lastRow(store: Store): number {
  return store.column<number | null>('SELECT max(row) FROM events')[0] ?? 0;
}

/** Fields are taken by index, because on tens of thousands of rows destructuring costs more than the query. */
export function eventFromRow<Name>(
  row: [...EventRow<Name>, ...unknown[]],
  nameOf: (name: Name) => string | null,
  pathOf: (path: Name) => string | null,
): StoredEvent {
  const sources = SOURCES_BY_BITS[row[4]] ?? [];
  const subagent = nameOf(row[13]);
  return {
    row: row[0],
    id: row[1],
    kind: row[2],
    agent: row[3],
    source: sources[0] ?? 'transcript',
    sources,
    input: row[5],
    copied: row[6] === 1,
    time: row[7],
    timed: row[8] === 1,
    ended: row[9],
    outcome: row[10],
    session: nameOf(row[11]),
    inferredSession: nameOf(row[12]),
    subagent: subagent === null ? null : { id: subagent, type: row[23] },
    prompt: nameOf(row[14]),
    model: nameOf(row[15]),
    permissionMode: nameOf(row[16]),
    cwd: nameOf(row[17]),
    branch: nameOf(row[18]),
    tool: nameOf(row[19]),
    path: pathOf(row[20]),
    pathIsCut: row[21] === 1,
    text: row[22],
  };
}

/** Whether an audit log has told of any event. */
export function hasAuditLines(store: Store): boolean {
  return store.get('SELECT 1 FROM events WHERE sources & 4 LIMIT 1') !== undefined;
}
