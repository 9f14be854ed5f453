// Cursor and Copilot CLI run Claude Code's hooks, so their calls reach its audit logs, whose lines do not say which
// agent made a call. This file finds those calls, so that they are not credited to Claude.
import { mapTexts } from '../model/edit.ts';
import { CLAUDE_CODE } from '../model/event.ts';
import { CLOCK_SLACK_MS, MAX_LOG_DELAY_MS, SYNTHETIC_ID_PREFIX } from '../sources/audit/same-call.ts';
import type { Period } from '../store/coverage.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEventsWhere, type StoredEvent } from '../store/events.ts';
import type { Store } from '../store/store.ts';
import { groupBy } from '../util/collections.ts';

/**
 * A call with no time of its own is taken to have been made at most this long after its turn began. So wide a window
 * is safe because the line's text has to match too.
 */
const MAX_TURN_MS = 24 * 60 * 60_000;
/** A log without times for its calls dates prompts to the minute, and may be written a little after the call. */
const MINUTE_MS = 60_000;

/** This query finds the latest time at which a call with no recorded end can have been made. */
const END_OF_TURN = `SELECT ${MINUTE_MS} + min(coalesce((SELECT nullif(mtime, 0) FROM inputs WHERE id = e.input), e.time),
  coalesce((SELECT min(time) FROM events WHERE session = e.session AND kind = 'prompt' AND time > e.time + ${MINUTE_MS / 2}),
    e.time + ${MAX_TURN_MS})) FROM events e WHERE row = ?`;

/**
 * Gives each line of an audit log the reads and edits of other agents that it may be about. `span` covers the new
 * events.
 */
export function findCallsOfOtherAgents(store: Store, span: Period): { line: StoredEvent; calls: StoredEvent[] }[] {
  const onFiles = "time BETWEEN ? AND ? AND kind IN ('edit', 'read') AND +path IS NOT NULL";
  const [first, last] = [span.first - MAX_TURN_MS, span.last + CLOCK_SLACK_MS];
  const calls = findEventsWhere(store, `${onFiles} AND agent <> ?`, first, last, CLAUDE_CODE);
  if (!calls[0]) return [];
  const lines = findEventsWhere(
    store,
    `${onFiles} AND id GLOB '${SYNTHETIC_ID_PREFIX}*' AND timed AND sources = 4
       AND (session IS NULL OR inferred_session IS NOT NULL)`,
    ...[calls[0].time - CLOCK_SLACK_MS, span.last + MAX_TURN_MS],
  );
  const byPath = groupBy(calls, ({ path }) => path);
  return lines.map((line) => {
    const atPath = line.pathIsCut
      ? calls.filter(({ path }) => path?.startsWith(line.path ?? ''))
      : byPath.get(line.path);
    return { line, calls: atPath?.filter((call) => canBeSame(store, line, call)) ?? [] };
  });
}

function canBeSame(store: Store, line: StoredEvent, call: StoredEvent): boolean {
  if (line.kind !== call.kind || line.time < call.time - CLOCK_SLACK_MS) return false;
  if (line.time > (call.ended ?? store.column<number>(END_OF_TURN, call.row)[0] ?? 0) + CLOCK_SLACK_MS) return false;
  const [logged, made] = [readTexts(store, line), readTexts(store, call)];
  const loggedLines = logged.split('\n').flatMap((row) => row.trim() || []);
  if (loggedLines.length === 0) return line.time - call.time <= MAX_LOG_DELAY_MS;
  // A write that was cut down to a patch has lost the lines that it kept.
  const isCutDown = editsOfEvent(store, call.id).some(({ content }) => content.form === 'patch');
  return loggedLines.every((row) => made.includes(row)) || (isCutDown && line.time - call.time <= MINUTE_MS);
}

/** Returns the old and new texts of an event's edits, as far as they are known. */
function readTexts(store: Store, { id }: StoredEvent): string {
  const texts: string[] = [];
  for (const { content } of editsOfEvent(store, id))
    mapTexts(content, (text) => {
      texts.push(text);
      return text;
    });
  return texts.join('\n');
}
