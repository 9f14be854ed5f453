import { redactProse } from '../sources/secrets/redact.ts';
import { redactEdit } from '../sources/secrets/redact-event.ts';
import { type PackedEdit, packContent, unpackContent } from './edit-content.ts';
import type { Store } from './store.ts';

const TEXTS = [
  ['events', 'text'],
  ['reasons', 'text'],
  ['sessions', 'title'],
  ['subagents', 'task'],
] as const;
/** Bounds the memory that a large store takes. */
const ROWS_AT_A_TIME = 1000;

/** Applies the current redaction rules to everything stored. Call it inside a transaction. */
export function redactAgain(store: Store): void {
  // The first release cached results in the store, and they can hold secrets too.
  store.run("DELETE FROM notes WHERE topic IN ('workings', 'surprises-unseen', 'recorder-baseline')");
  store.run('DELETE FROM purposes');
  for (const [table, column] of TEXTS) {
    for (const { id, text } of readRows<{ text: string | null }>(store, `${column} AS text`, table)) {
      const kept = text && redactProse(text);
      if (kept !== text) store.run(`UPDATE ${table} SET ${column} = ? WHERE rowid = ?`, kept, id);
    }
  }
  const columns = "coalesce((SELECT path FROM paths WHERE id = edits.path), '') AS path, strength, content";
  for (const { id, ...edit } of readRows<PackedEdit>(store, columns, 'edits')) {
    const content = unpackContent(edit.content);
    const kept = content && redactEdit({ ...edit, content }).content;
    if (kept && JSON.stringify(kept) !== JSON.stringify(content))
      store.run('UPDATE edits SET form = ?, content = ? WHERE id = ?', kept.form, packContent(kept), id);
  }
}

function* readRows<Row>(store: Store, columns: string, table: string): Generator<Row & { id: number }> {
  const sql = `SELECT rowid AS id, ${columns} FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${ROWS_AT_A_TIME}`;
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows: (Row & { id: number })[] = store.all(sql, after);
    yield* rows;
    after = rows.at(-1)?.id;
  }
}
