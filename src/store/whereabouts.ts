import type { EventKind } from '../model/event.ts';
import { NAME_ID } from './names.ts';
import type { Store } from './store.ts';

/** Where an event took place. */
export interface Whereabouts {
  id: string;
  kind: EventKind;
  /** An id that all events of one turn share. */
  turn: number | null;
  cwd: string | null;
  path: string | null;
  command: string | null;
  /** The paths that the event wrote, or would have written had it not failed. */
  writes: string[];
}

/** The whereabouts of every event in an event's session, oldest first. An event with no session comes alone. */
export function listWhereabouts(store: Store, event: string): Whereabouts[] {
  const [session] = store.column<string | null>('SELECT session FROM plain_events WHERE id = ?', event);
  const rows = store.all<Omit<Whereabouts, 'writes'> & { writes: string }>(
    `SELECT id, kind, prompt AS turn, (SELECT name FROM names WHERE id = e.cwd) AS cwd,
       (SELECT path FROM paths WHERE id = e.path) AS path, CASE WHEN kind = 'shell' THEN text END AS command,
       (SELECT json_group_array(paths.path) FROM edits JOIN paths ON paths.id = edits.path WHERE event = e.row) AS writes
     FROM events e WHERE ${session ? `session = ${NAME_ID}` : 'id = ?'} ORDER BY time, row`,
    session ?? event,
  );
  return rows.map((row) => ({ ...row, writes: JSON.parse(row.writes) }));
}
