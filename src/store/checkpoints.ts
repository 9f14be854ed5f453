// What was read from Entire's checkpoints is kept in a store of its own, inside the repository's git folder. Unlike the
// user's archive it can be deleted at any time, since git still has the logs.
import fs from 'node:fs';
import path from 'node:path';
import { AGENTS } from '../sources/agents/index.ts';
import { REDACTION_VERSION } from '../sources/secrets/version.ts';
import { getOrInsert } from '../util/collections.ts';
import { attempt } from '../util/errors.ts';
import { statIfThere } from '../util/fs.ts';
import { hashOf } from '../util/hash.ts';
import { listNames } from '../util/small-files.ts';
import { parseValue } from './kv.ts';
import { openStore } from './open.ts';
import { MIGRATIONS } from './schema.ts';
import { claimSourceFile, findSourceFile, type SourceFile } from './source-files.ts';
import type { Store } from './store.ts';

/** Raise this version with any change to what a checkpoint yields, other than a change to an agent's reader. */
const CHECKPOINT_VERSION = 2;
/**
 * The ids of a checkpoint store's edits begin above this number, so that none is taken for an edit in the user's own
 * store.
 */
const FIRST_EDIT_ID = 2 ** 40;
/** An editor may run another version than the command line, so a version's folder is not deleted at once. */
const MAX_UNUSED_MS = 7 * 86_400_000;

/** A checkpoint whose logs have been read. */
export interface StoredCheckpoint {
  /** The id of the checkpoint's row among the store's inputs. The ids of its events are marked with this number. */
  number: number;
  roots: string[];
  firstEdit: number | null;
  /** The ids of the blobs of its logs that git did not have. */
  missing: string[];
}

/** The open stores by folder, for each connection to the user's own store. */
const openStores = new WeakMap<Store, Map<string, Store>>();

/** Each combination of versions and settings has its own folder, so nothing in one is ever read again or migrated. */
export function checkpointFolder(gitFolder: string, keepsReplies: boolean): string {
  const parsers = AGENTS.map(({ id, parserVersion }) => id + parserVersion);
  const inputs = [CHECKPOINT_VERSION, MIGRATIONS.length, REDACTION_VERSION, parsers, keepsReplies];
  return `${gitFolder}/cc-blame-checkpoints/${hashOf(inputs.join()).toString(36)}`;
}

/**
 * Opens a checkpoint store, which stays open until `closeCheckpointStores` is called with `own`, the user's store. A
 * checkpoint store that cannot be written is kept in memory.
 */
export function openCheckpointStore(own: Store, folder: string): Store {
  const stores = openStores.get(own) ?? new Map<string, Store>();
  openStores.set(own, stores);
  if (stores.get(folder)?.files?.areReplaced()) stores.delete(folder);
  return getOrInsert(stores, folder, () => {
    removeUnused(path.dirname(folder), path.basename(folder));
    return openStore(folder);
  });
}

export function closeCheckpointStores(own: Store): void {
  for (const store of openStores.get(own)?.values() ?? []) store.close();
  openStores.delete(own);
}

/** Deletes all that was read from a repository's checkpoints. */
export function deleteCheckpointStores(gitFolder: string): void {
  removeFolder(path.dirname(checkpointFolder(gitFolder, true)));
}

/** The path of a checkpoint among the store's inputs. Entire replaces a checkpoint's tree when its turn ends. */
function inputPathOf({ id, tree }: { id: string; tree: string }): string {
  return `${id} ${tree}`;
}

export function findCheckpoint(store: Store, place: { id: string; tree: string }): StoredCheckpoint | undefined {
  const input = findSourceFile<Omit<StoredCheckpoint, 'number'>>(store, 'transcript', inputPathOf(place));
  return input?.state ? { ...input.state, number: input.id } : undefined;
}

/** Adds a checkpoint as unread. Call it inside the transaction that saves its events. */
export function claimCheckpoint(store: Store, place: { id: string; tree: string }): SourceFile {
  const sql =
    "INSERT INTO sqlite_sequence SELECT 'edits', ? WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'edits')";
  store.run(sql, FIRST_EDIT_ID);
  return claimSourceFile(store, 'transcript', inputPathOf(place));
}

/**
 * Makes a checkpoint unread again. The checkpoint's next reading gets a new number, so that nothing which was cached
 * for the earlier reading is used.
 */
export function retireCheckpoint(store: Store, { number }: StoredCheckpoint): void {
  store.transaction(() => store.run("UPDATE inputs SET path = path || ' ' || id, note = NULL WHERE id = ?", number));
}

export function rootsOfCheckpoint(store: Store, number: number): string[] {
  const [state] = store.column<string | null>('SELECT state FROM inputs WHERE id = ?', number);
  return parseValue<{ roots: string[] }>(state)?.roots ?? [];
}

/** What is wrong with each of the checkpoints that could not be read in full, by its id. */
export function listCheckpointFaults(store: Store): Map<string, string> {
  const sql = 'SELECT path, note FROM inputs WHERE note IS NOT NULL ORDER BY id';
  const rows = store.all<{ path: string; note: string }>(sql);
  return new Map(rows.map(({ path: input, note }) => [input.split(' ')[0] as string, note]));
}

/**
 * Deletes the stores of other versions that have gone unused. Opening a store makes its write-ahead log, which gives
 * its folder a new time.
 */
function removeUnused(parent: string, current: string): void {
  for (const name of listNames(parent)) {
    const folder = path.join(parent, name);
    if (name !== current && (statIfThere(folder)?.mtimeMs ?? 0) < Date.now() - MAX_UNUSED_MS) removeFolder(folder);
  }
}

/** A failure is ignored, because the git folder may be read-only, or on Windows the store may be open elsewhere. */
function removeFolder(folder: string): void {
  attempt(() => fs.rmSync(folder, { recursive: true, force: true }));
}
