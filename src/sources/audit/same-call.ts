import type { BareEvent } from '../../model/event.ts';
import { getOrInsert, maxBy } from '../../util/collections.ts';

/** This prefix starts the id of an event whose log gives it none. */
export const SYNTHETIC_ID_PREFIX = 'log:';

/** How long after a call was made its line can be written: the user may take that long to allow it. */
export const MAX_LOG_DELAY_MS = 3_600_000;
/** Logs keep whole seconds, and their hooks take a moment to start. */
export const CLOCK_SLACK_MS = 2000;
/** How long a call with no recorded end is taken to have lasted. */
const UNFINISHED_CALL_MS = 600_000;

export interface LoggedEvent extends BareEvent {
  /** The logs that this event has a line from. A log has one line for a call, so a second line is another call. */
  originLogs: string[];
}

export function isSyntheticId(id: string): boolean {
  return id.startsWith(SYNTHETIC_ID_PREFIX);
}

/**
 * Pairs each line with the event among `others` that is the same call, if there is one. `others` may hold the lines
 * too, since two logs can tell of one call. Each canonical event gains its line's logs of origin.
 */
export function* pairSameCalls<Event extends LoggedEvent>(
  lines: Event[],
  others: Event[],
): Generator<{ line: Event; canonical: Event }> {
  // Events are indexed by key and then by their first log of origin, so that the lines of a long log are not compared
  // with each other.
  const index = new Map<string, Map<string | undefined, Set<Event>>>();
  const bucketsOf = (event: Event): Set<Event>[] =>
    indexKeys(event).map((key) =>
      getOrInsert(
        getOrInsert(index, key, () => new Map<string | undefined, Set<Event>>()),
        ownOriginLog(event),
        () => new Set(),
      ),
    );
  for (const event of others) for (const bucket of bucketsOf(event)) bucket.add(event);

  for (const line of lines) {
    const candidates = searchKeys(line)
      .flatMap((key) => [...(index.get(key) ?? [])])
      .flatMap(([originLog, bucket]) => (originLog === ownOriginLog(line) ? [] : [...bucket]))
      .filter((other) => canBeSame(line, other));
    const canonical = maxBy(candidates, (other) => -distance(line, other));
    if (!canonical) continue;
    for (const bucket of bucketsOf(line)) bucket.delete(line);
    canonical.originLogs.push(...line.originLogs);
    yield { line, canonical };
  }
}

function ownOriginLog({ source, originLogs }: LoggedEvent): string | undefined {
  return source === 'audit-log' ? originLogs[0] : undefined;
}

function indexKeys({ kind, path, text, time, timed, source }: LoggedEvent): string[] {
  const hour = Math.floor(time / MAX_LOG_DELAY_MS);
  const byTime = timed ? [`${hour} ${kind}`, `${hour} ${kind} ${path}`] : [];
  return source === 'audit-log' ? byTime : [...byTime, `${kind} ${path ?? text}`];
}

function searchKeys({ kind, path, pathIsCut, text, time, timed }: LoggedEvent): string[] {
  if (!timed) return path === null && text === null ? [] : [`${kind} ${path ?? text}`];
  const hour = Math.floor((time + CLOCK_SLACK_MS) / MAX_LOG_DELAY_MS);
  return [hour - 1, hour].map((start) =>
    path === null || pathIsCut ? `${start} ${kind}` : `${start} ${kind} ${path}`,
  );
}

function canBeSame(line: LoggedEvent, other: LoggedEvent): boolean {
  // Some hooks log only the first characters of a session's id.
  if (line.session && other.session && !other.session.startsWith(line.session)) return false;
  if (line.kind === 'tool' && line.tool !== other.tool) return false;
  if (line.path !== null && !other.path?.startsWith(line.path)) return false;
  if (other.originLogs.some((originLog) => line.originLogs.includes(originLog))) return false;
  if (line.timed) return line.time >= other.time - CLOCK_SLACK_MS && line.time <= endOf(other, line) + CLOCK_SLACK_MS;
  // With neither a time nor a session, an edit could be any edit of that file.
  return line.session !== null || (line.kind !== 'edit' && other.time <= line.time + CLOCK_SLACK_MS);
}

function endOf(other: LoggedEvent, line: LoggedEvent): number {
  const isAwaited = other.source !== 'audit-log' || line.outcome !== 'unknown' || line.kind === 'subagent';
  return other.ended ?? other.time + (other.outcome === 'unknown' && isAwaited ? UNFINISHED_CALL_MS : 0);
}

/**
 * Returns how far a line's time lies from another event's span. It counts whole seconds, so that calls of one second
 * are paired in their order.
 */
function distance(line: LoggedEvent, other: LoggedEvent): number {
  if (!line.timed) return 0;
  const [second, first, last] = [line.time, other.time, other.ended ?? other.time].map((time) =>
    Math.floor(time / 1000),
  ) as [number, number, number];
  return Math.max(0, first - second, second - last);
}
