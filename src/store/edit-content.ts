import type { EditContent, FileEdit } from '../model/edit.ts';
import { attempt } from '../util/errors.ts';
import type { Store } from './store.ts';

export type PackedEdit = Omit<FileEdit, 'content'> & { content: string | Uint8Array };

/** Shorter JSON is stored as text: compressing it would save little and cost as much time. */
const MIN_COMPRESSED_CHARS = 5000;

// zlib is loaded on first use, to keep it out of the start-up.
const zlib = (): typeof import('node:zlib') => require('node:zlib');

/** An edit's content as `edits.content` holds it: JSON as text, or raw-deflated JSON as a blob. */
export function packContent(content: EditContent): string | Uint8Array {
  const json = JSON.stringify(content);
  return json.length < MIN_COMPRESSED_CHARS ? json : zlib().deflateRawSync(json, { level: 1 });
}

/** Returns null when the bytes have gone bad on disk, which SQLite does not notice inside a value. */
export function unpackContent(packed: string | Uint8Array): EditContent | null {
  return attempt(() => JSON.parse(typeof packed === 'string' ? packed : zlib().inflateRawSync(packed).toString()));
}

/** The contents of the edits with these ids, as `unpackContent` takes them. */
export function readPackedContents(store: Store, ids: readonly number[]): Map<number, string | Uint8Array> {
  if (ids.length === 0) return new Map();
  const sql = 'SELECT id, content FROM edits WHERE id IN (SELECT value FROM json_each(?))';
  const rows = store.all<{ id: number; content: string | Uint8Array }>(sql, JSON.stringify(ids));
  return new Map(rows.map(({ id, content }) => [id, content]));
}
