import { createHash } from 'node:crypto';
import { version } from '../../../package.json';
import { lastEditId } from '../../store/activity.ts';
import { readNote, writeNote } from '../../store/notes.ts';
import type { Project } from '../project.ts';

const TOPIC = 'activity-answers';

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
  const state = digest([version, repository.head, lastEditId(store), worktrees, user, [...config], dependsOn]);
  const earlier = readNote<{ state: string; value: Value }>(store, TOPIC, key);
  if (earlier?.state === state) return earlier.value;
  const value = await work();
  writeNote(store, TOPIC, key, { state, value });
  return value;
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 20);
}
