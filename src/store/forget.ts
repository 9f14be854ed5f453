import fs from 'node:fs';
import { messageOf, UserError } from '../util/errors.ts';
import { pathWithin } from '../util/paths.ts';
import { faultOf } from './faults.ts';
import { findSetAside } from './health.ts';
import { INSTALLATIONS } from './installations.ts';
import { NAME_ID } from './names.ts';
import { hideSourceFile } from './source-files.ts';
import type { SqlValue, Store } from './store.ts';
import { saveTombstones, syncTombstones } from './tombstone-file.ts';
import { addCallTombstones, addTombstone, FOREVER, type TombstoneKind } from './tombstones.ts';
import { findWordsBehind, type WordsBehind } from './words-behind.ts';

/**
 * What to forget: a session, by its full id or its inferred label; some canonical folders, where `agentFolders` are
 * those in which Claude Code keeps its plans and memory; or everything strictly before a time.
 */
export type Selection = { session: string } | { folders: string[]; agentFolders?: string[] } | { before: number };

export interface Amount {
  events: number;
  /** The sessions that these events belong to. */
  sessions: number;
  /** When folders are forgotten, what is removed although it lies outside them. It is null for any other selection. */
  elsewhere: {
    prompts: number;
    /**
     * Outside files whose edits are removed, because the edits were made from inside the folders or in one call with
     * edits there.
     */
    files: string[];
    /** Edits that stay, but lose the words that they share with forgotten ones. */
    wordlessEdits: number;
  } | null;
  /** Damaged stores that were set aside. They are deleted whole, since nothing can be picked out of them. */
  setAside: string[];
}

/** What a selection affects, as row numbers in `events`. */
interface Found extends WordsBehind {
  selected: number[];
}

const AMONG = 'IN (SELECT value FROM json_each(?1))';

const NAME_COLUMNS = {
  events: ['session', 'inferred_session', 'subagent', 'prompt', 'model', 'permission_mode', 'cwd', 'branch', 'tool'],
  subagents: ['id', 'session', 'prompt', 'parent'],
  sessions: ['id'],
};

/** Counts everything that `forgetEvidence` would remove. */
export function countEvidence(store: Store, selection: Selection): Amount {
  return measure(store, selection, findEvidence(store, selection));
}

/**
 * Removes evidence from disk, and keeps every source from bringing it back. A session stays out for good; in a folder,
 * later work is recorded again.
 */
export function forgetEvidence(store: Store, selection: Selection): Amount {
  const hint = 'Check that the store can be written and that no other cc-blame is running, then run this again.';
  if (!store.isOnDisk()) throw new UserError(`nothing was forgotten: ${store.folder} cannot be written`, hint);
  try {
    const amount = store.transaction(() => {
      syncTombstones(store);
      const found = findEvidence(store, selection);
      const measured = measure(store, selection, found);
      addTombstones(store, selection, found);
      deleteEvents(store, selection, found);
      deleteUnused(store);
      saveTombstones(store);
      return measured;
    });
    for (const file of amount.setAside) fs.rmSync(file, { force: true });
    if (!store.purge())
      throw new UserError('the evidence is forgotten, but another process keeps its bytes on disk', hint);
    return amount;
  } catch (error) {
    if (faultOf(error) === null && !(error as NodeJS.ErrnoException).syscall) throw error;
    throw new UserError(`the evidence may still be on disk: ${messageOf(error)}`, hint);
  }
}

function findEvidence(store: Store, selection: Selection): Found {
  const [condition, value] = buildSelectionCondition(selection);
  const selected = store.column<number>(`SELECT row FROM events WHERE ${condition}`, value);
  if (!('folders' in selection)) return { selected, removed: [], wordless: [], afterReply: [] };
  return { selected, ...findWordsBehind(store, selected, selection.agentFolders ?? []) };
}

const rowsToDelete = ({ selected, removed }: Found): string => JSON.stringify([...selected, ...removed]);

function measure(store: Store, selection: Selection, found: Found): Amount {
  const count = (what: string, rows: string, condition = 'true'): number =>
    store.column<number>(`SELECT count(${what}) FROM events WHERE row ${AMONG} AND ${condition}`, rows)[0] ?? 0;
  const deletedRows = rowsToDelete(found);
  const edited = `SELECT path FROM paths WHERE id IN (SELECT path FROM edits WHERE event ${AMONG}) ORDER BY path`;
  const outside = (folders: string[]): Amount['elsewhere'] => ({
    prompts: count('*', JSON.stringify(found.removed), "kind = 'prompt'"),
    files: store
      .column<string>(edited, deletedRows)
      .filter((file) => folders.every((one) => pathWithin(one, file) === null)),
    wordlessEdits: count('*', JSON.stringify(found.wordless), 'EXISTS (SELECT 1 FROM edits WHERE event = row)'),
  });
  return {
    events: count('*', deletedRows),
    sessions: count('DISTINCT coalesce(session, inferred_session)', deletedRows),
    elsewhere: 'folders' in selection ? outside(selection.folders) : null,
    setAside: findSetAside(store),
  };
}

/** Returns a condition in SQL on `events`, and the value of its one parameter. */
function buildSelectionCondition(selection: Selection): [string, SqlValue] {
  if ('before' in selection) return ['time < ?1', selection.before];
  if ('session' in selection)
    return [`${NAME_ID.replace('?', '?1')} IN (session, inferred_session)`, selection.session];
  const inFolders = (table: string, column: string): string =>
    `(SELECT ${table}.id FROM ${table}, json_each(?1) folder WHERE instr(${table}.${column} || '/', folder.value || '/') = 1)`;
  const condition = `cwd IN ${inFolders('names', 'name')} OR path IN ${inFolders('paths', 'path')}
    OR row IN (SELECT event FROM edits WHERE path IN ${inFolders('paths', 'path')})`;
  return [`(${condition})`, JSON.stringify(selection.folders)];
}

function addTombstones(store: Store, selection: Selection, found: Found): void {
  const deletedRows = rowsToDelete(found);
  const addEach = (kind: TombstoneKind, columns: string, rows: string, until = FOREVER): void => {
    const sql = `SELECT DISTINCT ${columns} FROM plain_events e WHERE row ${AMONG}`;
    for (const name of store.column<string | null>(sql, rows))
      if (name !== null) addTombstone(store, kind, name, until);
  };
  // A session's title is made from a prompt, so a session that loses a prompt but keeps other events loses its title.
  if (!('session' in selection)) addEach('title', "iif(kind = 'prompt', session, NULL)", deletedRows);
  if ('before' in selection) {
    addTombstone(store, 'time', '', selection.before - 1);
    return;
  }
  if ('session' in selection) addTombstone(store, 'session', selection.session, FOREVER);
  else {
    const [latest] = store.column<number | null>(`SELECT max(time) FROM events WHERE row ${AMONG}`, deletedRows);
    const until = Math.max(Date.now(), latest ?? 0);
    for (const folder of selection.folders) addTombstone(store, 'folder', folder, until);
    addEach('reply', "iif(kind = 'prompt', session, NULL)", deletedRows, until);
  }
  // Events also get tombstones by id, because a fork's copy of a session's history may name no session.
  const byId = 'session' in selection ? deletedRows : JSON.stringify(found.removed);
  addEach('event', 'id', byId);
  // A subagent's start is also reported under the subagent's id, and under that of the call that started it.
  addEach('event', "iif(kind = 'subagent', subagent, NULL)", byId);
  const call = '(SELECT call FROM subagents JOIN names USING (id) WHERE name = e.subagent)';
  addEach('event', `iif(kind = 'subagent', ${call}, NULL)`, byId);
  addEach('reasons', 'id', JSON.stringify(found.wordless));
  addEach('reply', 'id', JSON.stringify(found.afterReply));
  const calls = `SELECT path, time, ended FROM plain_events WHERE path IS NOT NULL AND row ${AMONG}`;
  for (const one of store.all<{ path: string; time: number; ended: number | null }>(calls, deletedRows))
    addCallTombstones(store, one);
}

function deleteEvents(store: Store, selection: Selection, found: Found): void {
  const deletedRows = rowsToDelete(found);
  const prompted = `SELECT session FROM events WHERE kind = 'prompt' AND row ${AMONG}`;
  store.run(`UPDATE sessions SET title = NULL WHERE id IN (${prompted})`, deletedRows);
  store.run(`DELETE FROM events WHERE row ${AMONG}`, deletedRows);
  for (const table of ['edits', 'reasons'])
    store.run(`DELETE FROM ${table} WHERE event NOT IN (SELECT row FROM events)`);
  store.run(`DELETE FROM reasons WHERE event ${AMONG}`, JSON.stringify(found.wordless));
  store.run(`DELETE FROM reasons WHERE kind = 'proposal' AND event ${AMONG}`, JSON.stringify(found.afterReply));
  if ('before' in selection) store.run('DELETE FROM reasons WHERE time < ?', selection.before);
  const names = 'session' in selection ? [selection.session] : 'folders' in selection ? selection.folders : [];
  for (const name of names) {
    // In JSON, a quote or a slash follows the name itself. Any other character would make it a longer name.
    const mentions = (column: string): string => `(instr(${column}, ?1 || '"') OR instr(${column}, ?1 || '/'))`;
    const isMentioned = `(${mentions(`key || '"'`)} OR ${mentions('value')})`;
    // The notes of where the recorder is installed are kept, because forgetting does not uninstall it.
    store.run(`DELETE FROM notes WHERE ${isMentioned} AND topic <> '${INSTALLATIONS}'`, name);
    store.run(`UPDATE inputs SET state = NULL WHERE kind = 'transcript' AND ${mentions('state')}`, name);
  }
}

function deleteUnused(store: Store): void {
  const used = Object.entries(NAME_COLUMNS).flatMap(([table, columns]) =>
    columns.map((column) => `SELECT ${column} FROM ${table} WHERE ${column} IS NOT NULL`),
  );
  store.exec(`
    DELETE FROM purposes;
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
