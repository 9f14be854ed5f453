import { type AgentEvent, newEvent } from '../model/event.ts';
import { dropSnapshots, treesAfter } from '../recorder/watch.ts';
import { fieldsOf, listOf, nameOf, numberOf, textOf } from '../sources/json.ts';
import { blindSpots, leavesProgramRunning, mayWriteIn, onlyBringsInText } from '../sources/shell/blind-spots.ts';
import { shellEdits } from '../sources/shell/edits.ts';
import type { SpoolRecord, TreeRecord } from '../sources/spool/format.ts';
import { observedIn } from '../sources/spool/read.ts';
import { eventById, findEvents, type StoredEvent } from '../store/events.ts';
import { deleteValues, readValue, readValues, writeValue } from '../store/kv.ts';
import { deleteEvent, saveEvents } from '../store/save.ts';
import type { Store } from '../store/store.ts';
import type { Environment } from '../util/environment.ts';
import { commandOf, withOverlaps } from './overlaps.ts';
import { type Call, MAX_PENDING_MS, PENDING_COMMANDS, type PendingCommand } from './types.ts';

type RecorderGap = { path: string; reason: string };

const DEFAULT_TIMEOUT_MS = 2 * 60_000;
const UNFINISHED = 'the command has not been seen to end';
const IN_BACKGROUND = 'the command ran in the background';

export function startPending(store: Store, call: AgentEvent, { hook, trees = [] }: SpoolRecord): void {
  const timeout = Math.min(numberOf(fieldsOf(hook.tool_input).timeout) || DEFAULT_TIMEOUT_MS, MAX_PENDING_MS);
  const open: PendingCommand = { roots: rootsAtRisk(call, trees), until: call.time + timeout };
  writeValue(store, PENDING_COMMANDS, call.id, open);
}

/** For a command that never ran. */
export function dropPending(store: Store, id: string): void {
  deleteValues(store, PENDING_COMMANDS, id);
  removeGaps(store, id);
  if (store.persistent) dropSnapshots(store.folder, id);
}

/** Saves what a command changed, and a gap for whatever the comparison cannot show. */
export function finishCommand(store: Store, event: AgentEvent, { hook, trees = [] }: SpoolRecord, input: number): void {
  const call = { ...event, time: eventById(store, event.id)?.time ?? event.time };
  const command = commandOf(call);
  deleteValues(store, PENDING_COMMANDS, call.id);
  removeGaps(store, call.id);
  const task = nameOf(fieldsOf(hook.tool_response).backgroundTaskId) ?? undefined;
  const goesOn = task !== undefined || leavesProgramRunning(command, call.cwd);
  const gaps = saveChanges(store, call, trees, input, goesOn);
  const roots = goesOn ? rootsAtRisk(call, trees) : [];
  if (roots.length) writeValue(store, PENDING_COMMANDS, call.id, { roots, until: null, task } satisfies PendingCommand);
  else saveGaps(store, call, gaps, call.ended);
}

/** Ends the gaps of the background commands that this record shows to be over. */
export function endBackgroundCommands(store: Store, { hook, time }: SpoolRecord): void {
  const name = hook.hook_event_name;
  if (name !== 'SessionEnd' && name !== 'Stop' && name !== 'UserPromptSubmit') return;
  const running = listOf(hook.background_tasks).filter(({ status }) => status === 'running');
  for (const [id, { roots, until, task }] of readValues<PendingCommand>(store, PENDING_COMMANDS)) {
    const call = eventById(store, id);
    if (!call || until !== null || call.session !== hook.session_id || time < call.time) continue;
    const isListed = !Array.isArray(hook.background_tasks) || running.some((other) => other.id === task);
    const isAnnounced = textOf(hook.prompt)?.includes(`<task-id>${task}</task-id>`);
    if (name !== 'SessionEnd' && (!task || (isListed && !isAnnounced))) continue;
    deleteValues(store, PENDING_COMMANDS, id);
    saveGaps(store, call, gapsIn(roots, IN_BACKGROUND), time);
  }
}

/** Brings the gaps of the commands that are still open up to date. With nothing new, it writes nothing. */
export function reviewPending(store: Store, environment: Environment): void {
  for (const id of readValues(store, PENDING_COMMANDS).keys()) {
    if (!pendingUpdate(store, id, environment)) continue;
    store.transaction(() => pendingUpdate(store, id, environment)?.());
  }
}

function pendingUpdate(store: Store, id: string, environment: Environment): (() => void) | null {
  const open = readValue<PendingCommand>(store, PENDING_COMMANDS, id);
  const call = eventById(store, id);
  if (!open) return null;
  if (!call || call.outcome === 'denied') return () => dropPending(store, id);
  const gaps = gapsIn(open.roots, open.until === null ? IN_BACKGROUND : UNFINISHED);
  if (Date.now() - call.time > MAX_PENDING_MS) {
    return () => {
      const last = findEvents(store, { session: call.session ?? '', since: call.time }).at(-1) ?? call;
      dropPending(store, id);
      saveGaps(store, call, gaps, open.until ?? last.ended ?? last.time);
    };
  }
  if (!gaps.length) return null;
  if (isOurCaller(call, open, environment)) return () => compareNow(store, call);
  return eventById(store, gapId(id, 0)) ? null : () => saveGaps(store, call, gaps, open.until);
}

/** Whether this very process runs inside that command, as the pre-commit hook does in `generate && git commit`. */
function isOurCaller(call: StoredEvent, { until }: PendingCommand, { variables }: Environment): boolean {
  const isRunning = call.outcome === 'unknown' && until !== null && Date.now() < until;
  return isRunning && call.session === variables.CLAUDE_CODE_SESSION_ID;
}

function compareNow(store: Store, stored: StoredEvent): void {
  const call = { ...stored, source: 'hook' as const };
  const trees = treesAfter(store.folder, { id: call.id, command: call.text ?? '', cwd: call.cwd ?? '' }, Number.NaN);
  removeGaps(store, call.id);
  saveGaps(store, call, saveChanges(store, call, trees, stored.input, false), Date.now());
}

/** Returns the gaps that remain. */
function saveChanges(
  store: Store,
  call: Call,
  trees: TreeRecord[],
  input: number | null,
  goesOn: boolean,
): RecorderGap[] {
  const command = commandOf(call);
  const seen = observedIn(trees);
  const observed = seen && withOverlaps(store, call, seen);
  // A command that goes on may yet write the files that it names.
  if (observed && goesOn) observed.complete = [];
  if (observed) {
    const edits = shellEdits(command, call.cwd, { succeeded: call.outcome === 'ok', observed });
    saveEvents(store, [{ ...call, edits, observed: true, reasons: [] }], input);
  }
  const unseen = trees.flatMap(({ root, gap }) => (gap ? [{ path: root, reason: gap }] : []));
  const blind = observed ? blindSpots(command, call.cwd, observed) : [];
  return [...(unseen.length && onlyBringsInText(command, call.cwd) ? [] : unseen), ...blind];
}

function rootsAtRisk(call: Call, trees: TreeRecord[]): string[] {
  return trees.map(({ root }) => root).filter((root) => mayWriteIn(commandOf(call), call.cwd, root));
}

const gapId = (call: string, index: number): string => `gap:${call}:${index}`;
const gapsIn = (roots: string[], reason: string): RecorderGap[] => roots.map((path) => ({ path, reason }));

function saveGaps(store: Store, call: Call, gaps: RecorderGap[], ended: number | null): void {
  const { time, session, subagent, prompt, cwd, branch, tool } = call;
  const common = { kind: 'gap', source: 'hook', time, ended, session, subagent, prompt, cwd, branch, tool } as const;
  const events = gaps.map(({ path, reason }, index) =>
    newEvent({ ...common, id: gapId(call.id, index), path, text: reason }),
  );
  saveEvents(store, events, null);
}

function removeGaps(store: Store, call: string): void {
  for (let index = 0; eventById(store, gapId(call, index)); index++) deleteEvent(store, gapId(call, index));
}
