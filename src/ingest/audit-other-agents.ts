// Cursor and Copilot CLI run Claude Code's hooks, and a line of text does not say who made the call.
import type { EditContent } from '../model/edit.ts';
import { CLAUDE_CODE } from '../model/event.ts';
import { CLOCK_SLACK_MS, MAX_LOG_DELAY_MS, SYNTHETIC_ID_PREFIX } from '../sources/audit/same-call.ts';
import { editsOfEvent } from '../store/edits.ts';
import type { Store } from '../store/store.ts';
import { groupBy } from '../util/collections.ts';

interface FileCall {
  id: string;
  kind: string;
  path: string;
  time: number;
}

interface AgentCall extends FileCall {
  /** The latest time at which the call can have been made. */
  latest: number;
}

interface Line extends FileCall {
  isCut: number;
}

/**
 * How long after its turn began a call with no time of its own may have been made. The line's text has to match too.
 */
const MAX_TURN_MS = 24 * 60 * 60_000;
/** A log without times for its calls dates prompts to the minute, and may be written a little after the call. */
const MINUTE_MS = 60_000;

/**
 * Pairs the lines of audit logs with the reads and edits of other agents that they are about. `span` covers the new
 * events.
 */
export function findCallsOfOtherAgents(
  store: Store,
  span: { first: number; last: number },
): { line: string; call: string }[] {
  const calls = store.all<AgentCall>(
    `SELECT e.id, e.kind, paths.path, e.time, coalesce(e.ended, ${MINUTE_MS} + min(
         coalesce((SELECT nullif(mtime, 0) FROM inputs WHERE id = e.input), e.time),
         coalesce((SELECT min(time) FROM events WHERE session = e.session AND kind = 'prompt'
           AND time > e.time + ${MINUTE_MS / 2}), e.time + ${MAX_TURN_MS}))) AS latest
     FROM events e JOIN paths ON paths.id = e.path
     WHERE e.time BETWEEN ? AND ? AND e.agent <> ? AND e.kind IN ('edit', 'read') ORDER BY e.time`,
    ...[span.first - MAX_TURN_MS, span.last + CLOCK_SLACK_MS, CLAUDE_CODE],
  );
  if (!calls[0]) return [];
  const lines = store.all<Line>(
    `SELECT e.id, e.kind, paths.path, e.time, e.path_is_cut AS isCut FROM events e JOIN paths ON paths.id = e.path
     WHERE e.time BETWEEN ? AND ? AND e.id GLOB '${SYNTHETIC_ID_PREFIX}*' AND e.timed AND e.sources = 4
       AND (e.session IS NULL OR e.inferred_session IS NOT NULL) ORDER BY e.time`,
    ...[calls[0].time - CLOCK_SLACK_MS, span.last + MAX_TURN_MS],
  );
  const byPath = groupBy(calls, ({ path }) => path);
  return lines.flatMap((line) =>
    (line.isCut ? calls.filter(({ path }) => path.startsWith(line.path)) : (byPath.get(line.path) ?? []))
      .filter((call) => canBeSame(store, line, call))
      .map((call) => ({ line: line.id, call: call.id })),
  );
}

function canBeSame(store: Store, line: Line, call: AgentCall): boolean {
  if (line.kind !== call.kind) return false;
  if (line.time < call.time - CLOCK_SLACK_MS || line.time > call.latest + CLOCK_SLACK_MS) return false;
  const textsOf = ({ id }: FileCall): string[] => editsOfEvent(store, id).flatMap(({ content }) => textsIn(content));
  const [logged, made] = [textsOf(line), textsOf(call).join('\n')];
  const telling = logged
    .flatMap((text) => text.split('\n'))
    .map((row) => row.trim())
    .filter(Boolean);
  if (telling.length === 0) return line.time - call.time <= MAX_LOG_DELAY_MS;
  // A write that was cut down to a patch has lost the lines that it kept.
  const isCutDown = editsOfEvent(store, call.id).some(({ content }) => content.form === 'patch');
  return telling.every((row) => made.includes(row)) || (isCutDown && line.time - call.time <= MINUTE_MS);
}

/** Returns an edit's old and new texts, as far as they are known. */
function textsIn(content: EditContent): string[] {
  switch (content.form) {
    case 'touch':
      return [content.oldStart ?? '', content.newStart ?? ''];
    case 'write':
      return [content.text];
    case 'replace':
      return content.replacements.flatMap(({ oldText, newText }) => [oldText, newText]);
    case 'patch':
      return content.hunks.flatMap(({ lines }) => lines);
    default:
      return [];
  }
}
