import { IS_OWN_WORK } from './sessions.ts';
import type { Store } from './store.ts';

/** The table `revisions` reaches back this many changes. */
const KEPT_REVISIONS = 10_000;

/** Where the evidence stood at some moment: the last row of `events`, and the last ids of `edits` and `revisions`. */
export type EvidenceMark = [event: number, edit: number, revision: number];

export function markEvidence(store: Store): EvidenceMark {
  const sql = `SELECT json_array(coalesce((SELECT max(row) FROM events), 0), coalesce((SELECT max(id) FROM edits), 0),
    coalesce((SELECT max(id) FROM revisions), 0))`;
  return JSON.parse(store.column<string>(sql)[0] as string);
}

/**
 * Until a subagent has a record of its own, its start stands for work that nobody saw. So its first own event changes
 * the evidence at the time of that start.
 */
const STARTS_NOW_EXPLAINED = `SELECT time * timed FROM events start
  WHERE subagent IN (SELECT subagent FROM events NOT INDEXED WHERE row > ?1 AND ${IS_OWN_WORK}) AND +kind = 'subagent'
    AND NOT EXISTS (SELECT 1 FROM events WHERE subagent = start.subagent AND row <= ?1 AND ${IS_OWN_WORK})`;

/**
 * The earliest time of an event that was added, completed or deleted since the mark. It is infinite when there is none,
 * and 0 when that event has no time or the store cannot tell any more.
 */
export function earliestChangeSince(store: Store, [event, , revision]: EvidenceMark): number {
  const [lastEvent, , lastRevision] = markEvidence(store);
  const wentBack = lastRevision < revision || (lastRevision === revision && lastEvent < event);
  if (wentBack || lastRevision - revision >= KEPT_REVISIONS) return 0;
  if (lastRevision === revision && lastEvent === event) return Number.POSITIVE_INFINITY;
  const sql = `SELECT min(time) FROM (SELECT time * timed AS time FROM events NOT INDEXED WHERE row > ?1
    UNION ALL SELECT time FROM revisions WHERE id > ?2 UNION ALL ${STARTS_NOW_EXPLAINED})`;
  return store.column<number | null>(sql, event, revision)[0] ?? Number.POSITIVE_INFINITY;
}
