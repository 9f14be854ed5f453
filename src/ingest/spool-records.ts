import fs from 'node:fs';
import type { AgentEvent } from '../model/event.ts';
import { extractPrompt } from '../sources/agents/claude-code/prompt.ts';
import { classifyTool } from '../sources/agents/common/tool-names.ts';
import { fieldsOf, nameOf, textOf } from '../sources/json.ts';
import { readHookEvents } from '../sources/spool/events.ts';
import { MAX_RECORD_BYTES, type SpoolRecord } from '../sources/spool/format.ts';
import { parseSpoolRecord } from '../sources/spool/read.ts';
import { eventById, findEvents } from '../store/events.ts';
import { readValue, writeValue } from '../store/kv.ts';
import { saveEvents, saveSession, saveSubagent } from '../store/save.ts';
import { subagentById } from '../store/sessions.ts';
import { claimSourceFile, saveSourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { dropSummariesWithoutEdits, nextReasonId } from '../store/summaries.ts';
import { attempt } from '../util/errors.ts';
import {
  dropPending,
  endBackgroundCommands,
  finishCommand,
  finishUnreportedCall,
  startPending,
} from './pending-commands.ts';
import { saveClosingMessage, saveJoinedPrompt, takeProposal } from './spool-reasons.ts';

/** A task's notification gets a prompt id of its own. This kv topic maps that id to the user's prompt. */
const NOTIFICATIONS = 'notification';

/** Saves the records in `files`, inside a transaction. Returns the files that are no longer needed. */
export function ingestRecords(store: Store, folder: string, files: string[]): { files: string[]; newer: number } {
  const input = claimSourceFile(store, 'spool', folder);
  const done = { files: [] as string[], newer: 0 };
  const later: (() => void)[] = [];
  const last: (() => void)[] = [];
  const firstNew = nextReasonId(store);
  for (const file of files) {
    const record = readRecord(file);
    if (record === null) continue;
    if (record === 'newer') done.newer++;
    else done.files.push(file);
    if (record === 'damaged') input.damaged++;
    if (typeof record === 'string') continue;
    if (record.late) {
      later.push(() => finishUnreportedCall(store, record));
      continue;
    }

    for (const found of readHookEvents(restoreStartingFolder(store, record), findPromptBehind(store, record))) {
      if (found.unreadable) input.unreadable++;
      saveHookEvent(store, record, found.event, input.id, later);
      // What a command edited is known only after the `later` steps.
      if (found.event.kind === 'stop') last.push(() => saveClosingMessage(store, found.event));
    }
    const [session, title] = [nameOf(record.hook.session_id), textOf(record.hook.session_title)];
    if (session && title) later.push(() => saveSession(store, session, { title }));
    last.push(() => endBackgroundCommands(store, record));
  }
  for (const step of [...later, ...last]) step();
  dropSummariesWithoutEdits(store, firstNew);
  saveSourceFile(store, input);
  return done;
}

/** Returns null when another command has ingested and deleted the file meanwhile. */
function readRecord(file: string): ReturnType<typeof parseSpoolRecord> | null {
  if ((attempt(() => fs.statSync(file).size) ?? 0) > MAX_RECORD_BYTES) return 'damaged';
  const bytes = attempt(() => fs.readFileSync(file));
  return bytes && parseSpoolRecord(bytes);
}

function saveHookEvent(
  store: Store,
  record: SpoolRecord,
  event: AgentEvent,
  input: number,
  later: (() => void)[],
): void {
  const name = record.hook.hook_event_name;
  const known = eventById(store, event.id);
  const wasReported = known?.sources.includes('hook') ?? false;
  if (wasReported && name === 'PreToolUse') return;
  if (name === 'UserPromptSubmit' && known && wasReported) {
    saveJoinedPrompt(store, known, event);
    return;
  }
  if (name === 'UserPromptSubmit') event.reasons = takeProposal(store, event);
  // The reply of the previous stop is dropped, because only a session's last reply can still be answered.
  if (name === 'Stop') takeProposal(store, event);
  // The recorder picks denied calls out of a batch by their wording, which the output of a call that did run can share.
  if (wasReported && name === 'PostToolBatch' && known?.outcome !== 'unknown' && known?.outcome !== 'denied') return;

  saveEvents(store, [event], input);
  const agent = nameOf(fieldsOf(record.hook.tool_response).agentId);
  if (event.kind === 'subagent' && agent) {
    const type = nameOf(fieldsOf(record.hook.tool_input).subagent_type);
    const { session, prompt, id: call } = event;
    saveSubagent(store, { id: agent, type, session, prompt, call, parent: nameOf(record.hook.agent_id) });
  }
  if (event.kind !== 'shell' && classifyTool(event.tool ?? '') === null) return;
  if (name === 'PreToolUse') startPending(store, event, record);
  else if (name === 'PostToolBatch') dropPending(store, event.id);
  // What a command may claim depends on the calls that overlapped it, some of which are reported after it.
  else later.push(() => finishCommand(store, event, record, input));
}

/**
 * Restores the folder that a command began in, to which its paths are relative. After a `cd`, the hook names
 * the folder that the command ended in.
 */
function restoreStartingFolder(store: Store, record: SpoolRecord): SpoolRecord {
  const id = nameOf(record.hook.tool_use_id);
  const cwd = id && eventById(store, id)?.cwd;
  return cwd ? { ...record, hook: { ...record.hook, cwd } } : record;
}

/**
 * Finds the prompt that a record stems from. Hooks name the session's latest prompt, which may be another one for a
 * subagent or a notification.
 */
function findPromptBehind(store: Store, { hook, time }: SpoolRecord): string | null {
  const [id, agent, session] = [nameOf(hook.prompt_id), nameOf(hook.agent_id), nameOf(hook.session_id)];
  const launchedBy = agent && subagentById(store, agent)?.prompt;
  if (launchedBy || id === null) return launchedBy || null;
  const isNotification = hook.hook_event_name === 'UserPromptSubmit' && extractPrompt(hook.prompt) === null;
  if (isNotification && session && !eventById(store, id)) {
    const latest = findEvents(store, { session, kinds: ['prompt'], until: time }).at(-1);
    if (latest) writeValue(store, NOTIFICATIONS, id, latest.id);
  }
  return readValue<string>(store, NOTIFICATIONS, id) ?? id;
}
