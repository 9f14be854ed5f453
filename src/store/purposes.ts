// A purpose takes about a millisecond to choose. It is made of someone's words, so it is kept in the store rather than
// in the cache.
import type { Commit } from '../model/verdict.ts';
import { holdsSecret } from '../sources/secrets/commits.ts';
import { BUILD } from '../util/build.ts';
import type { Store } from './store.ts';

const LAST_EVENT = '(SELECT max(row) FROM events WHERE session = names.id)';

/**
 * Returns the purpose that is stored under a session and a key, or else stores the one from `choose`. That one may
 * quote `commit`, so it is not stored if the commit holds a secret.
 */
export function rememberPurpose(
  store: Store,
  session: string,
  key: string,
  commit: Commit | null,
  choose: () => string | null,
): string | null {
  const known = store.get<{ text: string | null }>(
    `SELECT text FROM names JOIN purposes ON session = names.id
     WHERE name = ? AND key = ? AND build = ? AND last_event = ${LAST_EVENT}`,
    ...[session, key, BUILD],
  );
  if (known) return known.text;
  const version = readDataVersion(store);
  const text = choose();
  if (commit && holdsSecret(commit)) return text;
  store.tryTransaction(() => {
    // Another process may have forgotten those words meanwhile, or added to them.
    if (readDataVersion(store) !== version) return;
    const sql = `INSERT OR REPLACE INTO purposes SELECT id, ?, ?, ${LAST_EVENT} AS last, ? FROM names WHERE name = ? AND last`;
    store.run(sql, key, BUILD, text, session);
  });
  return text;
}

/** SQLite's data version changes whenever another connection commits. */
function readDataVersion(store: Store): number | undefined {
  return store.column<number>('PRAGMA data_version')[0];
}
