import type { EventKind, EventSource } from '../model/event.ts';
import type { ReasonKind } from '../model/reason.ts';
import { promptTitle } from '../reasons/wrappers.ts';
import { getOrInsert } from '../util/collections.ts';
import { WAS_EDITED } from './edits.ts';
import {
  buildCondition,
  byTime,
  EVENT_COLUMNS,
  EVENT_CONDITIONS,
  type EventFilter,
  type EventRow,
  eventFromRow,
  SOURCES_BY_BITS,
  type StoredEvent,
} from './events.ts';
import { NAME_ID } from './names.ts';
import { SOURCE_BITS } from './schema.ts';
import type { SqlValue, Store } from './store.ts';

/** An event as the activity commands need it. */
export interface Activity extends StoredEvent {
  /** What the event wrote, or would have written had it not failed. */
  writes: Write[];
  /** Set by a search for text. */
  matches?: TextMatch[];
}

export interface TextMatch {
  /** Where the text was found: the event's kind for its own text, and otherwise the reason's kind. */
  kind: EventKind | ReasonKind;
  /** The text that was found, with some of what stands around it. */
  text: string;
}

export interface Write {
  path: string;
  deleted: boolean;
  /** False when the file only changed while a command ran, or the command only seems to write it. */
  certain: boolean;
}

export interface ActivityFilter extends EventFilter {
  /** Claude Code's own ids, or inferred labels. */
  sessions?: string[];
  ids?: string[];
  /** Only events that wrote one of these paths. */
  written?: string[];
  /**
   * Only events at one of `paths` or at a truncated path, and commands that wrote one of `paths` or hold one of
   * `words`.
   */
  touching?: { paths: string[]; words: string[] };
  /** Only events whose prompt, command, task or reasons hold this text, ignoring case. */
  holding?: string;
  /** Only this many of the latest matching events. */
  limit?: number;
  /** How much of each text is wanted; all of it by default. */
  textLength?: number;
}

export interface SessionOutline {
  /** Claude Code's own id, or the label of an inferred session. */
  id: string;
  inferred: boolean;
  agent: string;
  first: number;
  last: number;
  timed: boolean;
  sources: EventSource[];
  /** The folders that the session ran in, in order. */
  folders: string[];
  /** The id of the audit log that has the session, when no other source does. */
  input: number | null;
}

const MAX_FEW_EVENTS = 300;
const LISTED = 'IN (SELECT value FROM json_each(?))';
const NAMED = `IN (SELECT id FROM names WHERE name ${LISTED})`;
const CONDITIONS = {
  sessions: `row IN (WITH chosen AS (SELECT id FROM names WHERE name ${LISTED})
    SELECT row FROM events WHERE session IN chosen UNION ALL SELECT row FROM events WHERE inferred_session IN chosen)`,
  ids: `id ${LISTED}`,
  ...EVENT_CONDITIONS,
  written: `row IN (SELECT event FROM edits WHERE path IN (SELECT id FROM paths WHERE path ${LISTED}))`,
  touching: `row IN (WITH given(lists) AS (SELECT ?),
      chosen AS (SELECT id FROM paths WHERE path IN (SELECT value FROM given, json_each(lists, '$.paths'))),
      words AS MATERIALIZED (SELECT value FROM given, json_each(lists, '$.words'))
    SELECT row FROM events WHERE path IN chosen UNION ALL SELECT row FROM events WHERE path_is_cut
    UNION ALL SELECT event FROM edits WHERE path IN chosen
    UNION ALL SELECT row FROM words CROSS JOIN events WHERE kind = 'shell' AND instr(text, value))`,
  holding: `row IN (WITH given(pattern) AS (SELECT ?)
    SELECT row FROM given, events WHERE kind IN ('prompt', 'shell', 'subagent') AND text GLOB pattern
    UNION ALL SELECT event FROM given, reasons WHERE text GLOB pattern) AND kind <> 'stop'`,
} satisfies Record<Exclude<keyof ActivityFilter, 'textLength' | 'limit'>, string>;
// A substitution across a folder, whose content has `files`, is left out because its path is no file that was written.
const WRITES = `CASE WHEN kind IN ('edit', 'shell', 'tool') THEN (
  SELECT json_group_array(json_array(path, form = 'delete', strength = 'certain')) FROM edits
  WHERE event = row AND form <> 'restore' AND NOT (form = 'command' AND instr(content, ',"files":'))) END`;

type Id = number | null;

/**
 * Finds the events that match the filter, oldest first. It is made for thousands of events, so it looks up each name
 * once and not for every row.
 */
export function findActivity(store: Store, filter: ActivityFilter): Activity[] {
  const holding = filter.holding === undefined ? undefined : makeCaselessGlob(filter.holding);
  const [condition, ...values] = buildCondition<ActivityFilter>(CONDITIONS, { ...filter, holding });
  const chosen = `events WHERE ${condition}`;
  const rows = selectTuples<[...EventRow<Id>, writes: [Id, number, number][] | null]>(
    store,
    `${EVENT_COLUMNS}, substr(text, 1, ?), (SELECT type FROM subagents WHERE id = subagent), ${WRITES}`,
    filter.limit === undefined
      ? chosen
      : `events WHERE row IN (SELECT row FROM ${chosen} ORDER BY time DESC, row DESC LIMIT ${filter.limit})`,
    ...[filter.textLength ?? 2 ** 30, ...values],
  );
  if (rows.length === 0) return [];
  // For a few events it is quicker to look up every number in their rows than to read all names and paths.
  const ids = rows.length > MAX_FEW_EVENTS ? [] : [JSON.stringify(rows.flat(3).filter(Number.isInteger))];
  const among = ids.length ? `WHERE id ${LISTED}` : '';
  const names = new Map(selectTuples<[Id, string]>(store, 'id, name', `names ${among}`, ...ids));
  const paths = new Map(selectTuples<[Id, string]>(store, 'id, path', `paths ${among}`, ...ids));
  const [nameOf, pathOf] = [(id: Id) => names.get(id) ?? null, (id: Id) => paths.get(id) ?? null];
  const toWrite = ([path, deleted, certain]: [Id, number, number]): Write => ({
    path: pathOf(path) ?? '',
    deleted: deleted === 1,
    certain: certain === 1,
  });
  return rows
    .map((row) => Object.assign(eventFromRow(row, nameOf, pathOf), { writes: row[24]?.map(toWrite) ?? [] }))
    .sort(byTime);
}

export function listSessionOutlines(store: Store): SessionOutline[] {
  const folders = new Map<number, string>();
  const folderOf = (id: number): string =>
    getOrInsert(folders, id, () => store.column<string>('SELECT name FROM names WHERE id = ?', id)[0] ?? '');
  // Each of the two queries walks an index of owner and time, so nothing is sorted and the folders come in order.
  return (['session', 'inferred_session'] as const).flatMap((owner) =>
    selectTuples<[string, number, number, number, number, Id, string | null, string]>(
      store,
      '(SELECT name FROM names WHERE id = owner), first, last, timed, sources, input, folders, agent',
      `(SELECT ${owner} AS owner, min(time) AS first, max(coalesce(ended, time)) AS last, max(timed) AS timed,
          max(sources & 1) | max(sources & 2) | max(sources & 4) AS sources, max(input) AS input,
          group_concat(DISTINCT cwd) AS folders, max(agent) AS agent
        FROM events WHERE ${owner} IS NOT NULL ${owner === 'session' ? '' : 'AND +session IS NULL'} GROUP BY ${owner})`,
    ).map(([id, first, last, timed, sources, input, cwds, agent]) => ({
      id,
      inferred: owner !== 'session',
      agent,
      first,
      last,
      timed: timed === 1,
      sources: SOURCES_BY_BITS[sources] ?? [],
      folders: cwds?.split(',').map((cwd) => folderOf(Number(cwd))) ?? [],
      input: sources === SOURCE_BITS['audit-log'] ? input : null,
    })),
  );
}

export function listAllPaths(store: Store): string[] {
  return selectTuples<[string]>(store, 'path', 'paths').flat();
}

/** Lists the paths that each session wrote or tried to write. Reads count too where the session's folder is unknown. */
export function pathsOfSessions(store: Store, sessions: string[]): [session: string, path: string][] {
  return selectTuples(
    store,
    '(SELECT name FROM names WHERE id = session), (SELECT path FROM paths WHERE id = touched)',
    `(SELECT DISTINCT session, coalesce(edits.path, events.path) AS touched FROM events LEFT JOIN edits ON event = row
      WHERE session ${NAMED} AND (edits.path IS NOT NULL OR (cwd IS NULL AND events.path IS NOT NULL)))`,
    JSON.stringify(sessions),
  );
}

export type SessionlessRow = [row: number, time: number, label: string | null, place: string | null, input: Id];

/**
 * Lists the events that no source puts in a session, oldest first. An event's place is its folder, or else its path.
 */
export function listSessionlessEvents(store: Store): SessionlessRow[] {
  return selectTuples<SessionlessRow>(
    store,
    `row, time, (SELECT name FROM names WHERE id = inferred_session),
     coalesce((SELECT name FROM names WHERE id = cwd), (SELECT path FROM paths WHERE id = events.path)), input`,
    'events WHERE session IS NULL',
  ).sort((a, b) => a[1] - b[1] || a[0] - b[0]);
}

/** Every path that an edit names. */
export function pathsWritten(store: Store): string[] {
  return selectTuples<[string]>(store, 'path', `paths WHERE ${WAS_EDITED}`).flat();
}

/**
 * Returns the first thing that the user asked in a session. A bare slash command counts only if there is nothing else.
 */
export function firstPrompt(store: Store, session: string): string | null {
  const sql = `SELECT substr(text, 1, 500) FROM events WHERE session = ${NAME_ID} AND kind = 'prompt' AND text <> ''
    ORDER BY text GLOB '/*' AND text NOT GLOB '* *', time LIMIT 1`;
  const [prompt] = store.column<string>(sql, session);
  return (prompt && promptTitle(prompt)) || null;
}

/** Makes a GLOB pattern that finds literal text and ignores case. SQLite's own case folding knows only ASCII. */
function makeCaselessGlob(text: string): string {
  const classes = [...text].map((character) => {
    const cases = new Set([character, character.toLowerCase(), character.toUpperCase()]);
    const single = [...cases].filter((one) => [...one].length === 1);
    return single.length > 1 || '*?['.includes(character) ? `[${single.join('')}]` : character;
  });
  return `*${classes.join('')}*`;
}

/**
 * Returns rows as arrays, passed through one JSON text. The driver makes objects several times more slowly than V8
 * parses JSON.
 */
function selectTuples<Row>(store: Store, columns: string, from: string, ...values: SqlValue[]): Row[] {
  const [json = '[]'] = store.column<string>(`SELECT json_group_array(json_array(${columns})) FROM ${from}`, ...values);
  return JSON.parse(json);
}
