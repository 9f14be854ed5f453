import { join } from 'node:path';
import { type Fields, fieldsOf, nameOf, textOf } from '../sources/json.ts';
import { SPOOL_VERSION, type SpoolRecord, spoolFolder } from '../sources/spool/format.ts';
import { writePrivate } from '../util/small-files.ts';
import { archiveNowAndThen } from './archive.ts';
import { trimPayload } from './payload.ts';
import { onlyReads } from './read-only.ts';
import { branchOf, rootOf } from './repo-roots.ts';
import { dropSnapshots, treesAfter, treesBefore } from './watch.ts';

const SHELLS = new Set(['Bash', 'PowerShell']);
const QUIET_MOMENTS = new Set(['SessionStart', 'Stop', 'SessionEnd']);

/** Adds one hook call to the spool in `state`. */
export function record(payload: Fields, state: string, time: number): void {
  const event = String(payload.hook_event_name);
  const cwd = nameOf(payload.cwd);
  const id = nameOf(payload.tool_use_id);
  const command = SHELLS.has(String(payload.tool_name)) ? textOf(fieldsOf(payload.tool_input).command) : null;
  const call = id && cwd && command && !onlyReads(command) ? { id, cwd, command } : null;
  const hook = event === 'PreToolUse' && !call ? null : trimPayload(payload);
  if (!hook) return;

  const root = cwd && rootOf(cwd);
  const entry: SpoolRecord = { v: SPOOL_VERSION, time, hook, branch: root ? branchOf(root) : undefined };
  const isAfter = event === 'PostToolUse' || event === 'PostToolUseFailure';
  if (call && event === 'PreToolUse') entry.trees = treesBefore(state, call);
  if (call && isAfter) entry.trees = treesAfter(state, call, time - Number(payload.duration_ms));

  // A file for each record: writers need no lock, and a record that has been ingested can simply be deleted.
  const name = `${Date.now()}-${process.pid}-${Math.random().toString(36).slice(2, 8)}.json`;
  writePrivate(join(spoolFolder(state), name), `${JSON.stringify(entry)}\n`);
  if (call && isAfter) dropSnapshots(state, call.id);
  if (QUIET_MOMENTS.has(event)) archiveNowAndThen(state, root || null);
}
