import { join } from 'node:path';
import { commandIn } from '../sources/agents/common/tool-names.ts';
import { type Fields, fieldsOf, nameOf } from '../sources/json.ts';
import { mayLeaveRunning } from '../sources/shell/readers.ts';
import { SPOOL_VERSION, type SpoolRecord, spoolFolder } from '../sources/spool/format.ts';
import { endsTask } from '../sources/spool/hooks.ts';
import { writePrivate } from '../util/small-files.ts';
import { archiveIfDue } from './archive.ts';
import { trimPayload } from './payload.ts';
import { findRoot, readBranch } from './repo-roots.ts';
import { dropWatch, loadWatch, loadWatches, saveWatch, type Watch } from './saved-watches.ts';
import { compareTrees, isWatched, markTreesUnseen, startWatch } from './watch.ts';

const ARCHIVING_HOOKS = new Set(['SessionStart', 'Stop', 'SessionEnd']);
const HOOKS_THAT_END_CALLS = new Set(['UserPromptSubmit', 'Stop', 'SubagentStop', 'SessionEnd']);

let written = 0;

/** Adds one hook call to the spool in `state`. */
export function record(payload: Fields, state: string, time: number): void {
  const event = String(payload.hook_event_name);
  const cwd = nameOf(payload.cwd);
  const watched = isWatched(payload);
  const hook = event === 'PreToolUse' && !watched ? null : trimPayload(payload);
  if (!hook) return;
  if (HOOKS_THAT_END_CALLS.has(event)) compareEndedCalls(state, hook, time);

  const root = cwd && findRoot(cwd);
  const entry: SpoolRecord = { v: SPOOL_VERSION, time, hook, branch: root ? readBranch(root) : undefined };
  if (watched && (event === 'PostToolUse' || event === 'PostToolUseFailure')) recordResult(state, entry);
  else writeToSpool(state, watched && event === 'PreToolUse' ? { ...entry, trees: startWatch(state, hook) } : entry);
  if (ARCHIVING_HOOKS.has(event)) archiveIfDue(state, root || null);
}

function recordResult(state: string, entry: SpoolRecord): void {
  const { hook, time } = entry;
  const watch = loadWatch(state, hook.session_id, hook.tool_use_id);
  const command = commandIn(String(hook.tool_name), fieldsOf(hook.tool_input));
  writeToSpool(state, {
    ...entry,
    trees: watch ? compareTrees(watch, time - Number(hook.duration_ms)) : markTreesUnseen(hook),
  });

  const { backgroundTaskId, taskId } = fieldsOf(hook.tool_response);
  const task = nameOf(backgroundTaskId ?? taskId) ?? undefined;
  const goesOn = command !== null && (task !== undefined || mayLeaveRunning(command));
  if (watch && goesOn) saveWatch(state, { ...watch, background: { task } });
  else dropWatch(state, hook.session_id, hook.tool_use_id);
}

/**
 * Compares the trees of the watched calls that this hook shows to be over. No hook reports the end of a call that the
 * user stopped or turned down, or that ran in the background.
 */
function compareEndedCalls(state: string, hook: Fields, time: number): void {
  for (const watch of loadWatches(state, hook.session_id)) {
    if (!isOver(watch, hook)) continue;
    writeToSpool(state, { v: SPOOL_VERSION, time, hook: watch.hook, trees: compareTrees(watch), late: true });
    dropWatch(state, hook.session_id, watch.hook.tool_use_id);
  }
}

function isOver({ hook: start, background }: Watch, hook: Fields): boolean {
  if (background || hook.hook_event_name === 'SessionEnd') return endsTask(hook, background?.task);
  // A prompt that is typed during a turn has that turn's id.
  const joinsTurn = hook.hook_event_name === 'UserPromptSubmit' && hook.prompt_id === start.prompt_id;
  return hook.agent_id === start.agent_id && !joinsTurn;
}

/** Each record gets a file of its own, so that writers need no lock and an ingested record can simply be deleted. */
function writeToSpool(state: string, entry: SpoolRecord): void {
  // Records are ingested in the order of their names, also those that one process writes within a millisecond.
  const order = String(written++).padStart(3, '0');
  const name = `${Date.now()}-${process.pid}-${order}${Math.random().toString(36).slice(2, 8)}.json`;
  writePrivate(join(spoolFolder(state), name), `${JSON.stringify(entry)}\n`);
}
