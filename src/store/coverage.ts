import { CLAUDE_CODE, EVENT_SOURCES, type EventSource } from '../model/event.ts';
import { claudeCode } from '../sources/agents/claude-code/adapter.ts';
import type { Environment } from '../util/environment.ts';
import { SOURCE_BITS } from './schema.ts';
import type { Store } from './store.ts';

export interface Period {
  first: number;
  last: number;
}

export interface EvidenceSummary {
  /** The number of sessions that have an id and an event, over every project on this machine. */
  sessions: number;
  /** The times of each source's first and last event; null when it has none. */
  periods: Record<EventSource, Period | null>;
  /** Records that were skipped because they are not well-formed, or too large. */
  damaged: number;
  /** Edits in a shape that this version does not know. */
  unreadable: number;
  /** The folders searched for Claude Code's transcripts. */
  folders: string[];
  /** The audit logs that have been read. */
  auditLogs: string[];
}

/** Summarizes what the store covers. It reads indexes only, so any answer can afford it. */
export function summarizeStore(store: Store, environment: Environment): EvidenceSummary {
  const faults = store.get<{ damaged: number; unreadable: number }>(
    'SELECT total(damaged) AS damaged, total(unreadable) AS unreadable FROM inputs WHERE damaged OR unreadable',
  );
  const periods = Object.fromEntries(EVENT_SOURCES.map((source) => [source, periodOf(store, source)]));
  const [sessions = 0] = store.column<number>(
    'SELECT count(*) FROM sessions s WHERE EXISTS (SELECT 1 FROM events WHERE session = s.id)',
  );
  return {
    sessions,
    periods: periods as EvidenceSummary['periods'],
    damaged: faults?.damaged ?? 0,
    unreadable: faults?.unreadable ?? 0,
    folders: claudeCode.logFolders(environment).map(({ path }) => path),
    auditLogs: store.column("SELECT path FROM inputs WHERE kind = 'audit-log' ORDER BY path"),
  };
}

export function periodOf(store: Store, source: EventSource): Period | null {
  const times = `SELECT time FROM events WHERE sources & ${SOURCE_BITS[source]} ORDER BY time`;
  const [first] = store.column<number>(`${times} LIMIT 1`);
  const [last] = store.column<number>(`${times} DESC LIMIT 1`);
  return first === undefined || last === undefined ? null : { first, last };
}

/**
 * Returns when the evidence begins, or infinity when there is no event. Claude's first event counts even if another
 * agent has an earlier one, because other agents' logs are kept for years and say nothing of the transcripts that
 * Claude Code has deleted.
 */
export function firstEventTime(store: Store): number {
  const sql = `SELECT coalesce((SELECT time FROM events WHERE agent = ? ORDER BY time LIMIT 1), (SELECT min(time) FROM events))`;
  return store.column<number | null>(sql, CLAUDE_CODE)[0] ?? Number.POSITIVE_INFINITY;
}

export interface StoreTotals {
  events: number;
  edits: number;
  bytes: number;
}

/** Counts the events, edits and bytes, which takes longer as the store grows. */
export function readStoreTotals(store: Store): StoreTotals {
  return store.get(
    `SELECT (SELECT count(*) FROM events) AS events, (SELECT count(*) FROM edits) AS edits,
       page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size`,
  ) as StoreTotals;
}

/** Finds Claude's edits and commands since `since` that a transcript has and the recorder did not report. */
export function findMissedCalls(store: Store, since: number): { time: number; place: string }[] {
  const missed = `e.time >= ? AND e.sources & ${SOURCE_BITS.transcript} AND NOT e.sources & ${SOURCE_BITS.hook}
    AND e.agent = '${CLAUDE_CODE}'`;
  return store.all(
    `SELECT e.time, coalesce(e.path, e.cwd) AS place FROM plain_events e
     WHERE ${missed} AND (e.kind = 'edit' AND e.outcome = 'ok' OR e.kind = 'shell' AND e.outcome IN ('ok', 'failed'))`,
    since,
  );
}

/** Whether the recorder reported anything from one of these folders, or below, between two times. */
export function recorderRanIn(store: Store, folders: readonly string[], from: number, to: number): boolean {
  const sql = `SELECT 1 FROM events JOIN names ON names.id = cwd, json_each(?) folder
    WHERE sources & ${SOURCE_BITS.hook} AND time BETWEEN ? AND ? AND instr(name || '/', folder.value || '/') = 1 LIMIT 1`;
  return store.get(sql, JSON.stringify(folders), from, to) !== undefined;
}
