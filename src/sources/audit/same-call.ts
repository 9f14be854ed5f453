import type { AgentEvent } from '../../model/event.ts';
import { entry, maxBy } from '../../util/collections.ts';

/** Starts the id of an event whose log gives it none. */
export const MADE_UP_ID = 'log:';

/** How long after a call was made its line can be written: the user may take that long to allow it. */
export const LONGEST_CALL = 3_600_000;
/** Logs keep whole seconds, and their hooks take a moment to start. */
const SLACK = 2000;
/** How long a call with no recorded end is taken to have lasted. */
const OPEN_CALL = 600_000;

export interface Witnessed extends Omit<AgentEvent, 'edits' | 'observed'> {
  /** The logs that this event has a line from. A log has one line for a call, so a second line is another call. */
  voices: string[];
}

export function isMadeUp(id: string): boolean {
  return id.startsWith(MADE_UP_ID);
}

/**
 * Pairs each line with the event among `others` that is the same call, if there is one. `others` may hold the lines
 * too, since two logs can tell of one call. Each keeper gains the voices of its line.
 */
export function* sameCalls<Event extends Witnessed>(
  lines: Event[],
  others: Event[],
): Generator<{ line: Event; keeper: Event }> {
  // By key, then by first voice, so that the lines of a long log are not compared with each other.
  const index = new Map<string, Map<string | undefined, Set<Event>>>();
  const shelvesOf = (event: Event): Set<Event>[] =>
    keysToFile(event).map((key) =>
      entry(
        entry(index, key, () => new Map<string | undefined, Set<Event>>()),
        ownVoice(event),
        () => new Set(),
      ),
    );
  for (const event of others) for (const shelf of shelvesOf(event)) shelf.add(event);

  for (const line of lines) {
    const candidates = keysToSearch(line)
      .flatMap((key) => [...(index.get(key) ?? [])])
      .flatMap(([voice, shelf]) => (voice === ownVoice(line) ? [] : [...shelf]))
      .filter((other) => canBeSame(line, other));
    const keeper = maxBy(candidates, (other) => -distance(line, other));
    if (!keeper) continue;
    for (const shelf of shelvesOf(line)) shelf.delete(line);
    keeper.voices.push(...line.voices);
    yield { line, keeper };
  }
}

function ownVoice({ source, voices }: Witnessed): string | undefined {
  return source === 'audit-log' ? voices[0] : undefined;
}

function keysToFile({ kind, path, text, time, timed, source }: Witnessed): string[] {
  const hour = Math.floor(time / LONGEST_CALL);
  const byTime = timed ? [`${hour} ${kind}`, `${hour} ${kind} ${path}`] : [];
  return source === 'audit-log' ? byTime : [...byTime, `${kind} ${path ?? text}`];
}

function keysToSearch({ kind, path, pathIsCut, text, time, timed }: Witnessed): string[] {
  if (!timed) return path === null && text === null ? [] : [`${kind} ${path ?? text}`];
  const hour = Math.floor((time + SLACK) / LONGEST_CALL);
  return [hour - 1, hour].map((start) =>
    path === null || pathIsCut ? `${start} ${kind}` : `${start} ${kind} ${path}`,
  );
}

function canBeSame(line: Witnessed, other: Witnessed): boolean {
  // Some hooks log only the first characters of a session's id.
  if (line.session && other.session && !other.session.startsWith(line.session)) return false;
  if (line.kind === 'tool' && line.tool !== other.tool) return false;
  if (line.path !== null && !other.path?.startsWith(line.path)) return false;
  if (other.voices.some((voice) => line.voices.includes(voice))) return false;
  if (line.timed) return line.time >= other.time - SLACK && line.time <= endOf(other, line) + SLACK;
  // With neither a time nor a session, an edit could be any edit of that file.
  return line.session !== null || (line.kind !== 'edit' && other.time <= line.time + SLACK);
}

function endOf(other: Witnessed, line: Witnessed): number {
  const isAwaited = other.source !== 'audit-log' || line.outcome !== 'unknown' || line.kind === 'subagent';
  return other.ended ?? other.time + (other.outcome === 'unknown' && isAwaited ? OPEN_CALL : 0);
}

/** In whole seconds, so that calls of one second are paired in their order. */
function distance(line: Witnessed, other: Witnessed): number {
  if (!line.timed) return 0;
  const [second, first, last] = [line.time, other.time, other.ended ?? other.time].map((time) =>
    Math.floor(time / 1000),
  ) as [number, number, number];
  return Math.max(0, first - second, second - last);
}
