import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { ingest } from '../../src/ingest/ingest.ts';
import { listTables, openDatabase } from '../../src/store/database.ts';
import { editsOfEvent } from '../../src/store/edits.ts';
import { findEvents } from '../../src/store/events.ts';
import { openStore } from '../../src/store/open.ts';
import { environmentOf } from '../../src/util/environment.ts';
import { unpackText } from '../../src/util/packed-text.ts';

export const environmentIn = (world) => environmentOf(world.env, world.home);

/** The world's store, opened in this process until the test ends. What it warns of goes into `warnings`. */
export function storeOf(world, warnings = []) {
  const store = openStore(world.storeFolder, (message) => warnings.push(message));
  onTestFinished(() => store.close());
  return store;
}

/** Ingests what is new in the world, as a command would, and returns the store. */
export async function ingestWorld(world, { warnings = [], store = storeOf(world, warnings), ...options } = {}) {
  const warn = (message) => warnings.push(message);
  await ingest(store, {
    environment: environmentIn(world),
    repositoryRoot: null,
    auditLogs: [],
    warn,
    progress: () => {},
    ...options,
  });
  return store;
}

/** The entries of one kind in the world's cache. */
export function cachedResults(world, kind) {
  const file = `${world.storeFolder}/cache.db`;
  if (!fs.existsSync(file)) return [];
  const database = openDatabase(file);
  try {
    if (listTables(database).length === 0) return [];
    const rows = database.prepare('SELECT key, value FROM entries WHERE kind = ? ORDER BY key').all(kind);
    return rows.map((row) => ({ key: row.key, value: unpackText(row.value) }));
  } finally {
    database.close();
  }
}

/** Every event with its edits, without what depends on the order of ingestion. */
export function contentsOf(store, filter) {
  return findEvents(store, filter)
    .map(({ row: _row, input: _input, ...event }) => ({ ...event, edits: editsOfEvent(store, event.id) }))
    .sort((a, b) => a.time - b.time || a.kind.localeCompare(b.kind) || a.id.localeCompare(b.id));
}

/** The bytes of every file in the store's folder, as text to search. */
export function bytesOnDisk(world) {
  return fs
    .readdirSync(world.storeFolder, { recursive: true })
    .map((name) => path.join(world.storeFolder, name))
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => fs.readFileSync(file, 'latin1'))
    .join('\n');
}

export function recordsOf(transcript) {
  return fs.readFileSync(transcript, 'utf8').trimEnd().split('\n').map(JSON.parse);
}

export function writeRecords(transcript, records) {
  fs.mkdirSync(path.dirname(transcript), { recursive: true });
  fs.writeFileSync(transcript, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
}

/** Writes `sessions` transcripts of `calls` Writes each, with `padding` bytes of idle records after every call. */
export function bulkHistory(world, { sessions, calls, padding = 0 }) {
  const folder = world.folder('bulk');
  const idle = { type: 'api-request-blob', message: 'x'.repeat(padding) };
  return Array.from({ length: sessions }, (_, number) => {
    const session = folder.claude(`Task ${number}`);
    for (let call = 0; call < calls; call++) {
      const content = `export const value${call} = ${number};\n`.repeat(10);
      session.result(session.call('Write', { file_path: folder.path(`${number}/${call}.js`), content }), 'Done');
      if (padding) session.record(idle);
    }
    return session;
  });
}
