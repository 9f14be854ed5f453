import { join } from 'node:path';
import type { Fields } from '../sources/json.ts';
import { snapshotFolder } from '../sources/spool/format.ts';
import { jsonIn, namesIn, removeFile, writePrivate } from '../util/small-files.ts';
import type { TreeSnapshot } from './snapshot.ts';

/** A call that has begun, and the working trees as they were before it. It is kept in a file until the call ends. */
export interface Watch {
  /** The payload that announced the call. */
  hook: Fields;
  trees: (TreeSnapshot | { root: string; gap: string })[];
  /** When the recorder let the call go ahead. */
  time: number;
  /** Set once the call has come back and left a program running. */
  background?: { task?: string };
}

export function saveWatch(state: string, watch: Watch): void {
  writePrivate(fileFor(state, watch.hook.session_id, watch.hook.tool_use_id), JSON.stringify(watch));
}

export function watchOf(state: string, session: unknown, call: unknown): Watch | null {
  return readWatch(fileFor(state, session, call));
}

export function watchesOf(state: string, session: unknown): Watch[] {
  return filesOf(state, session)
    .filter((file) => file.endsWith('.json'))
    .flatMap((file) => readWatch(file) ?? []);
}

export function dropWatchesOf(state: string, session: unknown): void {
  filesOf(state, session).forEach(removeFile);
}

export function dropWatchesUnless(state: string, keeps: (watch: Watch) => boolean): void {
  for (const name of namesIn(snapshotFolder(state))) {
    const file = join(snapshotFolder(state), name);
    const watch = readWatch(file);
    if (!watch?.hook || !keeps(watch)) removeFile(file);
  }
}

function filesOf(state: string, session: unknown): string[] {
  return namesIn(snapshotFolder(state))
    .filter((name) => name.startsWith(`${plainName(session)}-`))
    .map((name) => join(snapshotFolder(state), name));
}

export function dropWatch(state: string, session: unknown, call: unknown): void {
  removeFile(fileFor(state, session, call));
}

/** A file among the watches, which is cleared away with them. */
export function fileFor(state: string, group: unknown, name: unknown): string {
  return join(snapshotFolder(state), `${plainName(group)}-${plainName(name)}.json`);
}

/** Null when there is none, or a power cut spoiled its file. */
function readWatch(file: string): Watch | null {
  return jsonIn(file) as Watch | null;
}

/** A name that is safe as part of a file's. */
export function plainName(name: unknown): string {
  return typeof name === 'string' ? name.replace(/\W/g, '_').slice(-110) : '';
}
