import type { Edit, FileEdit } from '../model/edit.ts';
import type { EventSource, Outcome } from '../model/event.ts';
import { AGENTS } from '../sources/agents/index.ts';
import { type PackedEdit, unpackContent } from './edit-content.ts';
import { NAME_ID } from './names.ts';
import { SOURCE_BITS } from './schema.ts';
import type { SqlValue, Store } from './store.ts';

interface EditRow extends PackedEdit {
  id: number;
  source: EventSource;
  event: string;
  agent: string;
  log: string | null;
  time: number;
  timed: number;
  path_is_cut: number;
  outcome: Outcome;
  tool: string | null;
  session: string | null;
  inferred_session: string | null;
  subagent: string | null;
  subagent_type: string | null;
  prompt: string | null;
  model: string | null;
}

/** The traits of an edit by an agent that only a later version knows. */
const NO_TRAITS = { replacesWholeFile: false, mayEvenOutLineEndings: false };
const EVER = Number.MIN_SAFE_INTEGER;
export const WAS_EDITED = 'EXISTS (SELECT 1 FROM edits WHERE edits.path = paths.id)';
// A failed shell command keeps only the edits that it can have made before it failed.
const MAY_HAVE_HAPPENED = "(e.outcome IN ('ok', 'unknown') OR (e.outcome = 'failed' AND e.kind = 'shell'))";

export function editedPathsNamed(store: Store, baseName: string, since = EVER): string[] {
  const edited =
    'SELECT 1 FROM edits JOIN events ON events.row = edits.event WHERE edits.path = paths.id AND time >= ?';
  return store.column(`SELECT path FROM paths WHERE base = ? AND EXISTS (${edited}) ORDER BY path`, baseName, since);
}

export function recordedBaseNames(store: Store): string[] {
  return JSON.parse(store.column<string>('SELECT json_group_array(DISTINCT base) FROM paths')[0] ?? '[]');
}

/** Lists the edited paths below `folder`, at any depth. */
export function editedPathsUnder(store: Store, folder: string): string[] {
  const sql = `SELECT path FROM paths WHERE path > ? AND path < ? AND ${WAS_EDITED} ORDER BY path`;
  return store.column(sql, ...boundsOf(folder));
}

/** Like `editedPathsUnder`, but with the paths relative to `root`. */
export function editedNamesUnder(store: Store, root: string): string[] {
  return editedPathsUnder(store, root).map((file) => file.slice(root.length + 1));
}

export interface SessionFiles {
  session: string;
  /** The time of the session's last edit in the folder. */
  last: number;
  /** The files' paths, relative to the folder. */
  names: string[];
}

/** The files below a folder that each session wrote, and did not delete. */
export function sessionsUnder(store: Store, folder: string): SessionFiles[] {
  const rows = store.all<{ session: string; last: number; paths: string }>(
    `SELECT (SELECT name FROM names WHERE id = session) AS session, max(last) AS last, json_group_array(path) AS paths
     FROM (SELECT e.session, paths.path, max(e.time) AS last
       FROM paths CROSS JOIN edits ON edits.path = paths.id JOIN events e ON e.row = edits.event
       WHERE paths.path > ? AND paths.path < ? AND e.session IS NOT NULL AND ${MAY_HAVE_HAPPENED}
       GROUP BY e.session, paths.path HAVING NOT max(form = 'delete'))
     GROUP BY session`,
    ...boundsOf(folder),
  );
  const nameOf = (file: string): string => file.slice(folder.length + 1);
  return rows.map(({ session, last, paths }) => ({ session, last, names: JSON.parse(paths).map(nameOf) }));
}

/** The sessions that edited a file before a time. */
export function sessionsAtPath(store: Store, path: string, before: number): string[] {
  const sql = `SELECT name FROM names WHERE id IN (SELECT e.session FROM paths
    CROSS JOIN edits ON edits.path = paths.id JOIN events e ON e.row = edits.event WHERE paths.path = ? AND e.time < ?)`;
  return store.column(sql, path, Math.min(before, Number.MAX_SAFE_INTEGER));
}

export function countEditsUnder(store: Store, folder: string): number {
  const sql = 'SELECT count(*) FROM paths JOIN edits ON edits.path = paths.id WHERE paths.path > ? AND paths.path < ?';
  return store.column<number>(sql, ...boundsOf(folder))[0] ?? 0;
}

/** The paths below a folder sort between these two bounds, since '0' is the character after '/'. */
function boundsOf(folder: string): [string, string] {
  const stem = folder.replace(/\/$/, '');
  return [`${stem}/`, `${stem}0`];
}

/** The edited paths of which a log kept only the start. */
export function listCutPaths(store: Store): string[] {
  return store.column(
    `SELECT path FROM paths WHERE id IN (SELECT path FROM events WHERE path_is_cut) AND ${WAS_EDITED} ORDER BY path`,
  );
}

/**
 * Reads the edits recorded at exactly these paths, oldest first. Edits that failed or were denied are included only
 * with `failedToo`. With `input`, only the edits from the source file with that id are read.
 */
export function editsAt(
  store: Store,
  paths: string[],
  { failedToo = false, since = EVER, input = null as number | null } = {},
): Edit[] {
  return readEdits(
    store,
    'paths CROSS JOIN edits ON edits.path = paths.id',
    `paths.path IN (SELECT value FROM json_each(?1)) AND e.time >= ?2 AND (?3 IS NULL OR e.input = ?3)
     ${failedToo ? '' : `AND ${MAY_HAVE_HAPPENED}`}`,
    JSON.stringify(paths),
    since,
    input,
  );
}

/** The last few edits at a path, by one session or by any, oldest first. */
export function latestEditsAt(store: Store, path: string, count: number, session: string | null = null): Edit[] {
  return readEdits(
    store,
    'edits CROSS JOIN paths ON paths.id = edits.path',
    `edits.id IN (SELECT edits.id FROM edits JOIN events e ON e.row = edits.event
       WHERE edits.path = (SELECT id FROM paths WHERE path = ?1) AND ${MAY_HAVE_HAPPENED}
         AND (?3 IS NULL OR e.session = (SELECT id FROM names WHERE name = ?3))
       ORDER BY e.time DESC, edits.id DESC LIMIT ?2)`,
    path,
    count,
    session,
  );
}

export function editsById(store: Store, ids: readonly number[]): Edit[] {
  const tables = 'edits CROSS JOIN paths ON paths.id = edits.path';
  return readEdits(store, tables, 'edits.id IN (SELECT value FROM json_each(?))', JSON.stringify(ids));
}

/** Whether a transcript or the recorder has reported an edit by the session. */
export function hasRecordedEdits(store: Store, session: string): boolean {
  const sql = `SELECT 1 FROM events e WHERE session = ${NAME_ID} AND sources & ${SOURCE_BITS.transcript | SOURCE_BITS.hook}
    AND EXISTS (SELECT 1 FROM edits WHERE event = e.row) LIMIT 1`;
  return store.column(sql, session).length > 0;
}

function readEdits(store: Store, tables: string, condition: string, ...values: SqlValue[]): Edit[] {
  const rows = store.all<EditRow>(
    `SELECT edits.id, paths.path, edits.source, edits.strength, edits.content, e.id AS event, inputs.path AS log,
       e.agent, e.time, e.timed, e.path_is_cut, e.outcome, e.tool, e.session, e.inferred_session, e.subagent, e.subagent_type,
       e.prompt, e.model
     FROM ${tables}
     JOIN plain_events e ON e.row = edits.event
     LEFT JOIN inputs ON inputs.id = e.input AND inputs.kind = 'audit-log'
     WHERE ${condition}`,
    ...values,
  );
  return rows.map(editFromRow).sort((a, b) => a.time - b.time || a.id - b.id);
}

type EditOutline = Pick<Edit, 'path' | 'log' | 'session' | 'inferredSession' | 'agent'>;

/** Which session changed which path, from `since` up to `until`. */
export function editsBetween(store: Store, since: number, until: number): EditOutline[] {
  return store.all(
    `SELECT DISTINCT paths.path, inputs.path AS log, e.session, e.inferred_session AS inferredSession, e.agent
     FROM plain_events e
     CROSS JOIN edits ON edits.event = e.row
     JOIN paths ON paths.id = edits.path
     LEFT JOIN inputs ON inputs.id = e.input AND inputs.kind = 'audit-log'
     WHERE e.time >= ? AND e.time < ? AND e.timed AND edits.form <> 'restore' AND ${MAY_HAVE_HAPPENED}`,
    since,
    until,
  );
}

export type EditTime = Pick<Edit, 'id' | 'path' | 'time'>;

/** Lists the edits below a folder that succeeded from `since` up to `until`, without their text. */
export function editTimesUnder(store: Store, folder: string, since: number, until: number): EditTime[] {
  return store.all(
    `SELECT edits.id, paths.path, e.time FROM paths
     CROSS JOIN edits ON edits.path = paths.id
     JOIN events e ON e.row = edits.event
     WHERE paths.path > ? AND paths.path < ? AND e.time >= ? AND e.time < ? AND e.timed AND e.outcome = 'ok'`,
    ...boundsOf(folder),
    since,
    until,
  );
}

/** What one event wrote, or would have written. */
export function editsOfEvent(store: Store, event: string): FileEdit[] {
  const rows = store.all<PackedEdit>(
    `SELECT paths.path, strength, content FROM edits JOIN paths ON paths.id = edits.path
     WHERE event = (SELECT row FROM events WHERE id = ?) ORDER BY edits.id`,
    event,
  );
  return rows.map(unpackEdit);
}

/** An edit whose bytes have gone bad on disk still shows that its file was touched. */
function unpackEdit({ path, strength, content: packed }: PackedEdit): FileEdit {
  const content = unpackContent(packed);
  return content ? { path, content, strength } : { path, content: { form: 'touch' }, strength: 'unknown' };
}

/** Returns a value that changes whenever an edit is added, replaced or removed. */
export function evidenceVersion(store: Store): string {
  return (
    store.column<string>("SELECT total((SELECT max(id) FROM edits)) || ' ' || (SELECT count(*) FROM edits)")[0] ?? ''
  );
}

export function lastEditId(store: Store): number {
  return store.column<number | null>('SELECT max(id) FROM edits')[0] ?? 0;
}

/** The paths of the edits ingested after `lastEdit`. */
export function pathsEditedAfter(store: Store, lastEdit: number): string[] {
  return store.column('SELECT path FROM paths WHERE id IN (SELECT path FROM edits WHERE id > ?)', lastEdit);
}

/** The time from which a commit can hold one of the edits ingested after `lastEdit`. Infinite when there are none. */
export function earliestEditAfter(store: Store, lastEdit: number): number {
  const sql = 'SELECT min(time * timed) FROM edits JOIN events ON events.row = edits.event WHERE edits.id > ?';
  return store.column<number | null>(sql, lastEdit)[0] ?? Number.POSITIVE_INFINITY;
}

/**
 * Lists the periods in which the recorder could not see what changed, each with the path that it covers, oldest first.
 */
export function gaps(store: Store): { path: string; time: number; ended: number | null }[] {
  return store.all(
    "SELECT paths.path, time, ended FROM events JOIN paths ON paths.id = events.path WHERE kind = 'gap' ORDER BY time",
  );
}

function editFromRow(row: EditRow): Edit {
  const { path, content, strength } = unpackEdit(row);
  return {
    id: row.id,
    path,
    content,
    strength,
    event: row.event,
    agent: row.agent,
    source: row.source,
    log: row.log,
    time: row.time,
    timed: Boolean(row.timed),
    pathIsCut: Boolean(row.path_is_cut),
    outcome: row.outcome,
    tool: row.tool,
    ...(AGENTS.find(({ id }) => id === row.agent)?.editTraits(row.tool) ?? NO_TRAITS),
    session: row.session,
    inferredSession: row.inferred_session,
    subagent: row.subagent === null ? null : { id: row.subagent, type: row.subagent_type },
    prompt: row.prompt,
    model: row.model,
  };
}
