// The closing message of a turn that edited is kept with the turn's prompt, so the two are shown and forgotten
// together.
import type { ClosingMessage } from '../model/reason.ts';
import { redactReason } from '../sources/secrets/redact-event.ts';
import { NAME_ID } from './names.ts';
import { addReasons, HAS_EDITED, isKept } from './reasons.ts';
import type { Store } from './store.ts';

/**
 * Saves a closing message as its turn's summary. A turn that is woken again closes more than once, and both the
 * recorder and the log report each message. Of the messages that follow the same edit, the longest is kept. A
 * subagent's log may be read after its parent's, so a subagent counts as an edit until `dropSummariesWithoutEdits` has
 * run.
 */
export function saveSummary(store: Store, { prompt, text, time }: ClosingMessage): void {
  const [row] = store.column<number>("SELECT row FROM events WHERE id = ? AND kind = 'prompt'", prompt);
  if (row === undefined || !isKept(store, 'summary')) return;
  const workTimes = store.column<number>(
    `SELECT time FROM events e WHERE prompt = ${NAME_ID} AND (kind IN ('subagent', 'subagent-stop') OR ${HAS_EDITED})
     ORDER BY time`,
    prompt,
  );
  const from = workTimes.findLast((one) => one <= time);
  if (from === undefined) return;
  const until = workTimes.find((one) => one > time) ?? Number.MAX_SAFE_INTEGER;
  const rivals = "FROM reasons WHERE event = ? AND kind = 'summary' AND time >= ? AND time < ?";
  const summary = redactReason({ kind: 'summary', text, time });
  if (store.column<string>(`SELECT text ${rivals}`, row, from, until).some((one) => one.length >= summary.text.length))
    return;
  store.run(`DELETE ${rivals}`, row, from, until);
  addReasons(store, row, [summary]);
}

export function nextReasonId(store: Store): number {
  return store.column<number>('SELECT coalesce(max(id), 0) + 1 FROM reasons')[0] as number;
}

/** Removes the summaries, from the id `first` on, of turns that turn out to have edited nothing. */
export function dropSummariesWithoutEdits(store: Store, first: number): void {
  store.run(
    `DELETE FROM reasons WHERE id >= ? AND kind = 'summary' AND NOT EXISTS (
       SELECT 1 FROM events opening JOIN names ON names.name = opening.id JOIN events e ON e.prompt = names.id
       WHERE opening.row = reasons.event AND ${HAS_EDITED})`,
    first,
  );
}
