import { CLAUDE_CODE, newEvent } from '../model/event.ts';
import { familyOf } from '../sources/audit/log-locations.ts';
import {
  isSyntheticId,
  type LoggedEvent,
  MAX_LOG_DELAY_MS,
  pairSameCalls,
  SYNTHETIC_ID_PREFIX,
} from '../sources/audit/same-call.ts';
import type { Period } from '../store/coverage.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEvents, findEventsWhere, lastRow, type StoredEvent } from '../store/events.ts';
import { deleteValue, readValue, writeValue } from '../store/kv.ts';
import { IS_FROM_HISTORY } from '../store/prompt-history.ts';
import { deleteEvent, saveEvents } from '../store/save.ts';
import { listSourceFiles } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { getOrInsert } from '../util/collections.ts';
import { sha256 } from '../util/sha256.ts';
import { findCallsOfOtherAgents } from './audit-other-agents.ts';

/**
 * This kv topic maps a merged line's id to its canonical event and its log of origin, so that a rotated copy cannot
 * bring the line back.
 */
const MERGED_INTO = 'audit-absorbed';
/** This kv topic maps an event's id to the logs of origin of the lines merged into it. */
const ORIGIN_LOGS = 'audit-voices';
const PROGRESS = ['audit', 'compared-up-to'] as const;
const IS_LINE = `id GLOB '${SYNTHETIC_ID_PREFIX}*'`;
const IS_UNTIMED_LINE = `${IS_LINE} AND NOT timed`;
const IS_LIKE_UNTIMED_LINE = `sources & 3 AND (path IN (SELECT path FROM events WHERE ${IS_UNTIMED_LINE})
  OR text IN (SELECT text FROM events WHERE ${IS_UNTIMED_LINE}))`;
const HAS_UNTIMED_LINES = "SELECT 1 FROM inputs WHERE kind = 'audit-log' AND state ->> '$.untimed' <> '{}'";

type Compared = StoredEvent & LoggedEvent;

/** Merges each line of a log into the event that another source has for the same call, whichever was read first. */
export function mergeDuplicates(store: Store): void {
  const isDue = (): boolean => lastRow(store) > (readValue<number>(store, ...PROGRESS) ?? 0);
  if (!store.get(`SELECT 1 FROM events WHERE ${IS_LINE}`) || !isDue()) return;
  store.transaction(() => {
    const after = readValue<number>(store, ...PROGRESS) ?? 0;
    const span = findSpanOfEventsAfter(store, after);
    const { lines, others } = findEventsToCompare(store, after, span);
    for (const { line, canonical } of pairSameCalls(lines, others)) {
      saveUnderCanonicalId(store, line, canonical);
      retireLine(store, line, canonical);
    }
    if (span) dropLinesOfOtherAgents(store, span);
    writeValue(store, ...PROGRESS, lastRow(store));
  });
}

/** Deletes a line's own event, and notes which event stands for the line from now on. */
function retireLine(store: Store, line: Compared, canonical: Pick<Compared, 'id' | 'originLogs'>): void {
  deleteEvent(store, line.id);
  if (line.originLogs.length > 1) deleteValue(store, ORIGIN_LOGS, line.id);
  writeValue(store, MERGED_INTO, line.id, [canonical.id, line.originLogs[0]]);
  writeValue(store, ORIGIN_LOGS, canonical.id, canonical.originLogs);
}

/**
 * Drops the lines about another agent's calls, which add nothing to that agent's own record. An audit log has one line
 * for each call, so once a call has taken a line from a log, a second line there is about a call of Claude's.
 */
function dropLinesOfOtherAgents(store: Store, span: Period): void {
  const originLogsOf = makeOriginLogFinder(store);
  for (const { line, calls } of findCallsOfOtherAgents(store, span)) {
    const originLogs = originLogsOf(line);
    const takenBy = ({ id }: StoredEvent): string[] => readValue<string[]>(store, ORIGIN_LOGS, id) ?? [];
    const call = calls.find((one) => !takenBy(one).some((log) => originLogs.includes(log)));
    if (call)
      retireLine(store, { ...line, originLogs }, { id: call.id, originLogs: [...takenBy(call), ...originLogs] });
  }
}

/** Returns the id of the event that the line with this id was merged into, if any. */
export function canonicalEventOf(store: Store, id: string): string | undefined {
  return isSyntheticId(id) ? readValue<string[]>(store, MERGED_INTO, id)?.[0] : undefined;
}

/** Takes back a line that turned out to be unfinished. */
export function withdrawLine(store: Store, id: string): void {
  deleteEvent(store, id);
  const [canonical, originLog] = readValue<string[]>(store, MERGED_INTO, id) ?? [];
  if (canonical === undefined) return;
  deleteValue(store, MERGED_INTO, id);
  writeValue(
    store,
    ORIGIN_LOGS,
    canonical,
    (readValue<string[]>(store, ORIGIN_LOGS, canonical) ?? []).filter((other) => other !== originLog),
  );
}

function saveUnderCanonicalId(store: Store, line: Compared, canonical: Compared): void {
  // The store prefers the edits of a finished call. Between two logs, the fuller text should win instead.
  const records = canonical.source === 'audit-log' ? [canonical, line] : [line];
  const outcome = records.find((event) => event.outcome !== 'unknown')?.outcome ?? 'unknown';
  for (const event of records) {
    saveEvents(
      store,
      [newEvent({ ...event, id: canonical.id, outcome, edits: editsOfEvent(store, event.id) })],
      event.input,
    );
  }
}

function findSpanOfEventsAfter(store: Store, after: number): Period | null {
  // The plus signs keep SQLite from walking the whole index of times.
  const span = store.get<{ first: number | null; last: number }>(
    `SELECT min(+time) AS first, max(+time) AS last FROM events WHERE row > ? AND timed AND NOT ${IS_FROM_HISTORY}`,
    after,
  );
  return span?.first ? { first: span.first, last: span.last } : null;
}

/** Finds the lines that are new or lie near a new event, and every event that could be the same call as one of them. */
function findEventsToCompare(
  store: Store,
  after: number,
  span: Period | null,
): { lines: Compared[]; others: Compared[] } {
  const near = span
    ? findEvents(store, { since: span.first - MAX_LOG_DELAY_MS, until: span.last + MAX_LOG_DELAY_MS })
    : [];
  const untimed = store.get(HAS_UNTIMED_LINES) ? findEventsWhere(store, IS_UNTIMED_LINE) : [];
  const since = untimed.some(({ row }) => row > after) ? 0 : after;
  const alike = untimed.length ? findEventsWhere(store, `row > ${since} AND ${IS_LIKE_UNTIMED_LINE}`) : [];
  const originLogsOf = makeOriginLogFinder(store);
  const byRow = new Map([...near, ...untimed, ...alike].map((event) => [event.row, event]));
  const others = [...byRow.values()]
    .filter(({ agent }) => agent === CLAUDE_CODE)
    // The history of prompts only suggests a session, which must not keep a line from its call.
    .map((event) => ({
      ...event,
      session: event.inferredSession ? null : event.session,
      originLogs: originLogsOf(event),
    }));
  return { lines: others.filter(({ id }) => isSyntheticId(id)), others };
}

function makeOriginLogFinder(store: Store): (event: StoredEvent) => string[] {
  const paths = new Map(listSourceFiles(store, 'audit-log').map(({ id, path }) => [id, path]));
  const names = new Map<number | null, string>();
  const nameOf = (input: number | null): string =>
    getOrInsert(names, input, () => sha256(familyOf(paths.get(input ?? 0) ?? '')).slice(0, 6));
  return ({ id, input, source, sources, tool }) => {
    const absorbed = sources.includes('audit-log') ? readValue<string[]>(store, ORIGIN_LOGS, id) : undefined;
    // One log can have both the call that starts a subagent and, with no tool, the start itself.
    return absorbed ?? (source === 'audit-log' ? [nameOf(input) + (tool === null ? '-' : '')] : []);
  };
}
