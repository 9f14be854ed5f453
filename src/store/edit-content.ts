import type { EditContent, FileEdit } from '../model/edit.ts';
import { parseJson } from '../util/json.ts';
import { type PackedText, packText, unpackText } from '../util/packed-text.ts';
import type { Store } from './store.ts';

export type PackedEdit = Omit<FileEdit, 'content'> & { content: PackedText };

const MIN_COMPRESSED_CHARS = 5000;

/** An edit's content as `edits.content` holds it: JSON as text, or raw-deflated JSON as a blob. */
export function packContent(content: EditContent): PackedText {
  return packText(JSON.stringify(content), MIN_COMPRESSED_CHARS);
}

/** Returns null when the bytes have gone bad on disk. */
export function unpackContent(packed: PackedText): EditContent | null {
  return parseJson(unpackText(packed)) as EditContent | null;
}

/** The contents of the edits with these ids, as `unpackContent` takes them. */
export function readPackedContents(store: Store, ids: readonly number[]): Map<number, PackedText> {
  if (ids.length === 0) return new Map();
  const sql = 'SELECT id, content FROM edits WHERE id IN (SELECT value FROM json_each(?))';
  const rows = store.all<{ id: number; content: PackedText }>(sql, JSON.stringify(ids));
  return new Map(rows.map(({ id, content }) => [id, content]));
}
