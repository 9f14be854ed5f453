import fs from 'node:fs';
import path from 'node:path';
import { messageOf, UserError } from '../util/errors.ts';
import { SET_ASIDE } from './database.ts';
import { faultOf } from './faults.ts';
import { NAME_ID } from './names.ts';
import { hideSourceFile } from './source-files.ts';
import type { SqlValue, Store } from './store.ts';
import { addCallTombstones, addTombstone, FOREVER } from './tombstones.ts';

/** A full session id or an inferred session's label; canonical folders; or a time, which itself is kept. */
export type Selection = { session: string } | { folders: string[] } | { before: number };

export interface Amount {
  events: number;
  /** The sessions that these events belong to. */
  sessions: number;
}

const NAME_COLUMNS = {
  events: ['session', 'inferred_session', 'subagent', 'prompt', 'model', 'permission_mode', 'cwd', 'branch', 'tool'],
  subagents: ['id', 'session', 'prompt', 'parent'],
  sessions: ['id'],
};

/** How much `forgetEvidence` would remove. */
export function countEvidence(store: Store, selection: Selection): Amount {
  const [condition, value] = conditionOf(selection);
  const sql = `SELECT count(*) AS events, count(DISTINCT coalesce(session, inferred_session)) AS sessions
    FROM events WHERE ${condition}`;
  return { ...(store.get<Amount>(sql, value) as Amount) };
}

/**
 * Removes evidence from disk, and keeps every source from bringing it back. A session stays out for good; in a folder,
 * later work is recorded again. Damaged stores that were set aside may hold the same evidence, so they go too.
 */
export function forgetEvidence(store: Store, selection: Selection): Amount {
  const hint = 'Check that the store can be written and that no other cc-blame is running, then run this again.';
  if (!store.persistent) throw new UserError(`nothing was forgotten: ${store.folder} cannot be written`, hint);
  try {
    const amount = countEvidence(store, selection);
    store.transaction(() => {
      addTombstones(store, selection);
      deleteEvents(store, selection);
      deleteUnused(store);
    });
    for (const name of fs.readdirSync(store.folder)) {
      if (name.startsWith(SET_ASIDE)) fs.rmSync(path.join(store.folder, name), { force: true });
    }
    if (!store.purge())
      throw new UserError('the evidence is forgotten, but another process keeps its bytes on disk', hint);
    return amount;
  } catch (error) {
    if (faultOf(error) === null) throw error;
    throw new UserError(`the evidence may still be on disk: ${messageOf(error)}`, hint);
  }
}

/** SQL on `events`, with one parameter. */
function conditionOf(selection: Selection): [string, SqlValue] {
  if ('before' in selection) return ['time < ?1', selection.before];
  if ('session' in selection)
    return [`${NAME_ID.replace('?', '?1')} IN (session, inferred_session)`, selection.session];
  const inFolders = (table: string, column: string): string =>
    `(SELECT ${table}.id FROM ${table}, json_each(?1) folder WHERE instr(${table}.${column} || '/', folder.value || '/') = 1)`;
  const condition = `cwd IN ${inFolders('names', 'name')} OR path IN ${inFolders('paths', 'path')}
    OR row IN (SELECT event FROM edits WHERE path IN ${inFolders('paths', 'path')})`;
  return [`(${condition})`, JSON.stringify(selection.folders)];
}

function addTombstones(store: Store, selection: Selection): void {
  const [condition, value] = conditionOf(selection);
  if ('before' in selection) addTombstone(store, 'time', '', selection.before - 1);
  else if ('session' in selection) addTombstone(store, 'session', selection.session, FOREVER);
  else {
    const [latest] = store.column<number | null>(`SELECT max(time) FROM events WHERE ${condition}`, value);
    for (const folder of selection.folders) addTombstone(store, 'folder', folder, Math.max(Date.now(), latest ?? 0));
  }
  if ('before' in selection) return;
  const sql = `SELECT path, time, ended FROM plain_events
    WHERE path IS NOT NULL AND row IN (SELECT row FROM events WHERE ${condition})`;
  for (const call of store.all<{ path: string; time: number; ended: number | null }>(sql, value)) {
    addCallTombstones(store, call);
  }
}

function deleteEvents(store: Store, selection: Selection): void {
  const [condition, value] = conditionOf(selection);
  store.run(`DELETE FROM events WHERE ${condition}`, value);
  for (const table of ['edits', 'reasons'])
    store.run(`DELETE FROM ${table} WHERE event NOT IN (SELECT row FROM events)`);
  if ('before' in selection) store.run('DELETE FROM reasons WHERE time < ?', selection.before);
  const names = 'session' in selection ? [selection.session] : 'folders' in selection ? selection.folders : [];
  for (const name of names) {
    // In JSON, a quote or a slash follows the name itself, and anything else a longer one.
    const mentions = (column: string): string => `(instr(${column}, ?1 || '"') OR instr(${column}, ?1 || '/'))`;
    store.run(`DELETE FROM notes WHERE ${mentions(`key || '"'`)} OR ${mentions('value')}`, name);
    store.run(`UPDATE inputs SET state = NULL WHERE kind = 'transcript' AND ${mentions('state')}`, name);
  }
}

function deleteUnused(store: Store): void {
  const used = Object.entries(NAME_COLUMNS).flatMap(([table, columns]) =>
    columns.map((column) => `SELECT ${column} FROM ${table} WHERE ${column} IS NOT NULL`),
  );
  store.exec(`
    DELETE FROM sessions WHERE NOT EXISTS (SELECT 1 FROM events WHERE session = sessions.id);
    DELETE FROM subagents WHERE NOT EXISTS (SELECT 1 FROM events WHERE subagent = subagents.id);
    UPDATE subagents SET task = NULL
      WHERE NOT EXISTS (SELECT 1 FROM events WHERE subagent = subagents.id AND kind = 'subagent');
    DELETE FROM names WHERE id NOT IN (${used.join(' UNION ')});
    DELETE FROM paths WHERE id NOT IN (SELECT path FROM events WHERE path IS NOT NULL UNION SELECT path FROM edits)`);
  const emptied = store.all<{ id: number; path: string }>(
    "SELECT id, path FROM inputs WHERE kind = 'transcript' AND id NOT IN (SELECT input FROM events WHERE input NOT NULL)",
  );
  for (const input of emptied) hideSourceFile(store, input);
}
