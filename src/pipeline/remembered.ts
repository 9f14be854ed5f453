import { lastEditId } from '../store/edits.ts';
import { readValue, WORKINGS, writeValue } from '../store/kv.ts';
import { BUILD } from '../util/build.ts';
import { hashOf } from '../util/hash.ts';
import type { RepoSnapshot } from './snapshot.ts';

/**
 * An answer that is slow to work out, kept in the store under `name` for as long as HEAD, the recorded edits and
 * whatever else it `dependsOn` stay as they are.
 */
export async function remembered<Value>(
  snapshot: RepoSnapshot,
  name: string,
  dependsOn: unknown,
  work: () => Promise<Value>,
): Promise<Value> {
  const { store, repository, worktrees, user, config } = snapshot;
  const key = digest([repository.root, name]);
  const state = digest([BUILD, repository.head, lastEditId(store), worktrees, user, [...config], dependsOn]);
  const earlier = readValue<{ state: string; value: Value }>(store, WORKINGS, key);
  if (earlier?.state === state) return earlier.value;
  const value = await work();
  writeValue(store, WORKINGS, key, { state, value });
  return value;
}

function digest(value: unknown): string {
  return String(hashOf(JSON.stringify(value)));
}
