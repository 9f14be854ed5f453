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
 * The earliest time of an event that was added, completed or deleted since the mark. It is infinite when there is none,
 * and 0 when that event has no time or the store cannot tell any more.
 */
export function earliestChangeSince(store: Store, [event, , revision]: EvidenceMark): number {
  const [lastEvent, , lastRevision] = markEvidence(store);
  const wentBack = lastRevision < revision || (lastRevision === revision && lastEvent < event);
  if (wentBack || lastRevision - revision >= KEPT_REVISIONS) return 0;
  const sql = `SELECT min(time) FROM (SELECT time * timed AS time FROM events NOT INDEXED WHERE row > ?
    UNION ALL SELECT time FROM revisions WHERE id > ?)`;
  return store.column<number | null>(sql, event, revision)[0] ?? Number.POSITIVE_INFINITY;
}
