import { BUILD } from '../model/build.ts';
import { printOf } from '../model/print.ts';
import { lastEditId } from '../store/edits.ts';
import { readNote, WORKINGS, writeNote } from '../store/notes.ts';
import type { Project } from './project.ts';

/**
 * An answer that is slow to work out, kept in the store under `name` for as long as HEAD, the recorded edits and
 * whatever else it `dependsOn` stay as they are.
 */
export async function remembered<Value>(
  project: Project,
  name: string,
  dependsOn: unknown,
  work: () => Promise<Value>,
): Promise<Value> {
  const { store, repository, worktrees, user, config } = project;
  const key = digest([repository.root, name]);
  const state = digest([BUILD, repository.head, lastEditId(store), worktrees, user, [...config], dependsOn]);
  const earlier = readNote<{ state: string; value: Value }>(store, WORKINGS, key);
  if (earlier?.state === state) return earlier.value;
  const value = await work();
  writeNote(store, WORKINGS, key, { state, value });
  return value;
}

function digest(value: unknown): string {
  return String(printOf(JSON.stringify(value)));
}
