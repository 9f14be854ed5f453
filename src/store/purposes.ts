// Purposes are remembered, because each takes about a millisecond to choose. They are made of someone's words, so they
// are kept in the store, where `forget` reaches them. The table also keeps which words a page needs for an edit.
import type { Commit } from '../model/verdict.ts';
import { holdsSecret } from '../sources/secrets/commits.ts';
import { BUILD } from '../util/build.ts';
import { getOrInsert, unique } from '../util/collections.ts';
import type { Store } from './store.ts';

const LAST_EVENT = '(SELECT max(row) FROM events WHERE session = names.id)';
const SELECT = `SELECT text FROM names JOIN purposes ON session = names.id
  WHERE name = ? AND key = ? AND build = ? AND last_event = ${LAST_EVENT}`;
const INSERT = `INSERT OR REPLACE INTO purposes SELECT id, ?, ?, ${LAST_EVENT} AS last, ? FROM names WHERE name = ? AND last`;

/**
 * Returns what is stored under a session and a key, or else the result of `choose`, which is then stored. That result
 * may quote `commit`, so it is not stored if the commit holds a secret.
 */
export type Remember = (
  session: string,
  key: string,
  commit: Commit | null,
  choose: () => string | null,
) => string | null;

/** Runs `work`, which must not write to the store, and then saves all that it has chosen in one transaction. */
export function withRememberedChoices<Result>(store: Store, work: (remember: Remember) => Result): Result {
  const version = readDataVersion(store);
  const chosen = new Map<string, { session: string; commit: Commit | null; text: string | null }>();
  const remember: Remember = (session, key, commit, choose) => {
    const known = store.get<{ text: string | null }>(SELECT, session, key, BUILD);
    return (known ?? getOrInsert(chosen, key, () => ({ session, commit, text: choose() }))).text;
  };
  const result = store.rememberReads(() => work(remember));
  if (chosen.size === 0) return result;
  const withSecrets = unique([...chosen.values()].map(({ commit }) => commit)).filter((one) => one && holdsSecret(one));
  store.tryTransaction(() => {
    // Another process may have changed the words meanwhile from which these were chosen.
    if (readDataVersion(store) !== version) return;
    for (const [key, { session, commit, text }] of chosen)
      if (!withSecrets.includes(commit)) store.run(INSERT, key, BUILD, text, session);
  });
  return result;
}

/** SQLite's data version changes whenever another connection commits. */
function readDataVersion(store: Store): number | undefined {
  return store.column<number>('PRAGMA data_version')[0];
}
