import type { Cursor } from '../sources/agents/adapter.ts';
import { sha256 } from '../util/sha256.ts';
import { parseValue } from './kv.ts';
import type { Store } from './store.ts';

export type SourceFileKind = 'transcript' | 'spool' | 'audit-log' | 'history';

/** A file that events are read from, and how far it has been read. */
export interface SourceFile<State = unknown> extends Cursor<State | null> {
  id: number;
  kind: SourceFileKind;
  path: string;
  /** The file's size and modification time when it was last read to its end. */
  size: number;
  mtime: number;
  /** The version of the code that read the file. A file read by an older version is read again. */
  parser: number;
  /** What the user should know about this file, as a sentence. */
  note: string | null;
}

export type SourceFileSummary = Omit<SourceFile, 'state'>;

const SUMMARY = 'id, kind, path, size, mtime, parser, offset, fingerprint, damaged, unreadable, note';

export function listSourceFiles(store: Store, kind: SourceFileKind): SourceFileSummary[] {
  return store.all(`SELECT ${SUMMARY} FROM inputs WHERE kind = ? ORDER BY path`, kind);
}

export function findSourceFile<State>(store: Store, kind: SourceFileKind, path: string): SourceFile<State> | undefined {
  const row = store.get<SourceFile<string>>(
    `SELECT ${SUMMARY}, state FROM inputs WHERE kind = ? AND path = ?`,
    kind,
    path,
  );
  return row && { ...row, state: parseValue<State>(row.state) ?? null };
}

/**
 * Returns the file at `path`, adding it as unread if it is new. Call it inside the transaction that saves the events
 * and the new offset, since another process may have read on meanwhile.
 */
export function claimSourceFile<State>(store: Store, kind: SourceFileKind, path: string): SourceFile<State> {
  const known = findSourceFile<State>(store, kind, path);
  if (known) return known;
  store.run('INSERT INTO inputs (kind, path) VALUES (?, ?)', kind, path);
  return findSourceFile(store, kind, path) as SourceFile<State>;
}

export function saveSourceFile(store: Store, file: SourceFile): void {
  const { id, path, size, mtime, parser, offset, fingerprint, damaged, unreadable, note, state } = file;
  store.run(
    `UPDATE inputs SET path = ?, size = ?, mtime = ?, parser = ?, offset = ?, fingerprint = ?, damaged = ?,
       unreadable = ?, note = ?, state = ? WHERE id = ?`,
    ...[path, size, mtime, parser, offset, fingerprint, damaged, unreadable, note],
    state === null ? null : JSON.stringify(state),
    id,
  );
}

/** Changes a source file's path, unless there is a row for `to` already. */
export function moveSourceFile(store: Store, kind: SourceFileKind, from: string, to: string): void {
  store.run('UPDATE OR IGNORE inputs SET path = ? WHERE kind = ? AND path = ?', to, kind, from);
}

/** This prefix starts the stored path of a file that `hideSourceFile` has hidden. */
export const HIDDEN_PREFIX = 'sha256:';

/**
 * A transcript's path names its session and its project. Once all its events are forgotten, a hash takes the path's
 * place, which is still enough to see that the file need not be read again.
 */
export function hideSourceFile(store: Store, { id, path }: { id: number; path: string }): void {
  if (path.startsWith(HIDDEN_PREFIX)) return;
  const sql = 'UPDATE OR REPLACE inputs SET path = ?, state = NULL, damaged = 0, unreadable = 0 WHERE id = ?';
  store.run(sql, hiddenPath(path), id);
}

export function hiddenPath(path: string): string {
  return HIDDEN_PREFIX + sha256(path);
}
