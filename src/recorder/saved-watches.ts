import { join } from 'node:path';
import type { Fields } from '../sources/json.ts';
import { snapshotFolder } from '../sources/spool/format.ts';
import { listNames, readJsonOrNull, removeFile, writePrivate } from '../util/small-files.ts';
import type { TreeSnapshot } from './snapshot.ts';

/** A call that has begun, and the working trees as they were before it. It is kept in a file until the call ends. */
export interface Watch {
  /** The payload that announced the call. */
  hook: Fields;
  trees: (TreeSnapshot | { root: string; gap: string })[];
  /** When the recorder let the call go ahead. */
  time: number;
  /** This field is set once the call has come back and left a program running. */
  background?: { task?: string };
}

export function saveWatch(state: string, watch: Watch): void {
  writePrivate(watchFileOf(state, watch.hook.session_id, watch.hook.tool_use_id), JSON.stringify(watch));
}

export function loadWatch(state: string, session: unknown, call: unknown): Watch | null {
  return readWatch(watchFileOf(state, session, call));
}

export function loadWatches(state: string, session: unknown): Watch[] {
  return listWatchFiles(state, session)
    .filter((file) => file.endsWith('.json'))
    .flatMap((file) => readWatch(file) ?? []);
}

export function dropWatchesOf(state: string, session: unknown): void {
  listWatchFiles(state, session).forEach(removeFile);
}

export function dropWatchesUnless(state: string, keeps: (watch: Watch) => boolean): void {
  for (const name of listNames(snapshotFolder(state))) {
    const file = join(snapshotFolder(state), name);
    const watch = readWatch(file);
    if (!watch?.hook || !keeps(watch)) removeFile(file);
  }
}

function listWatchFiles(state: string, session: unknown): string[] {
  return listNames(snapshotFolder(state))
    .filter((name) => name.startsWith(`${toSafeName(session)}-`))
    .map((name) => join(snapshotFolder(state), name));
}

export function dropWatch(state: string, session: unknown, call: unknown): void {
  removeFile(watchFileOf(state, session, call));
}

/** Returns the path of a file in the folder of the watches. Ingestion deletes any old file in that folder. */
export function watchFileOf(state: string, group: unknown, name: unknown): string {
  return join(snapshotFolder(state), `${toSafeName(group)}-${toSafeName(name)}.json`);
}

/** Returns null when the file is missing, or when a power cut spoiled it. */
function readWatch(file: string): Watch | null {
  return readJsonOrNull(file) as Watch | null;
}

/** Turns an id into text that is safe to use in a file's name. */
export function toSafeName(name: unknown): string {
  return typeof name === 'string' ? name.replace(/\W/g, '_').slice(-110) : '';
}
