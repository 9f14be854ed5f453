// A call that the recorder watches is a gap from its start until the working tree has been compared after it.
import { type AgentEvent, type BareEvent, newEvent } from '../model/event.ts';
import { dropWatch, loadWatch } from '../recorder/saved-watches.ts';
import { compareTrees } from '../recorder/watch.ts';
import { findCallEffects } from '../sources/agents/common/call-effects.ts';
import { type Fields, fieldsOf, nameOf, numberOf } from '../sources/json.ts';
import {
  type BlindSpot,
  findBlindSpots,
  findWritablePaths,
  findWritableSpots,
  leavesProgramRunning,
  onlyBringsInText,
} from '../sources/shell/blind-spots.ts';
import { findCallEdits } from '../sources/shell/edits.ts';
import type { CallEffects } from '../sources/shell/effects.ts';
import type { ObservedChanges } from '../sources/shell/observed.ts';
import type { SpoolRecord, TreeRecord } from '../sources/spool/format.ts';
import { endsTask } from '../sources/spool/hooks.ts';
import { collectObserved } from '../sources/spool/read.ts';
import { eventById, findEvents, type StoredEvent } from '../store/events.ts';
import { deleteValue, readValue, readValues, writeValue } from '../store/kv.ts';
import { deleteEvent, saveEvents } from '../store/save.ts';
import type { Store } from '../store/store.ts';
import type { Environment } from '../util/environment.ts';
import { markOverlaps } from './overlaps.ts';
import { MAX_PENDING_MS, PENDING_COMMANDS, type PendingCommand } from './types.ts';

type Comparison = Pick<SpoolRecord, 'hook' | 'time' | 'trees'>;

const DEFAULT_TIMEOUT_MS = 2 * 60_000;
/** A program that is told to stop can take this long to do so. */
const STOPPING_MS = 500;
const UNFINISHED = 'the command has not been seen to end';
const IN_BACKGROUND = 'the command ran in the background';

export function startPending(store: Store, call: AgentEvent, { hook, trees = [] }: SpoolRecord): void {
  const timeout = Math.min(numberOf(fieldsOf(hook.tool_input).timeout) || DEFAULT_TIMEOUT_MS, MAX_PENDING_MS);
  const open: PendingCommand = {
    roots: findPlacesAtRisk(findHookEffects(hook, call), trees),
    until: call.time + timeout,
  };
  writeValue(store, PENDING_COMMANDS, call.id, open);
}

/** Stops watching a call that never ran, or that has been dealt with. */
export function dropPending(store: Store, id: string): void {
  deleteValue(store, PENDING_COMMANDS, id);
  removeGaps(store, id);
  if (store.persistent) dropWatch(store.folder, eventById(store, id)?.session, id);
}

/** Saves what a call changed, and a gap for whatever the comparison cannot show. */
export function finishCommand(store: Store, event: AgentEvent, { hook, trees = [] }: SpoolRecord, input: number): void {
  const call = { ...event, time: eventById(store, event.id)?.time ?? event.time };
  const effects = findHookEffects(hook, call);
  deleteValue(store, PENDING_COMMANDS, call.id);
  removeGaps(store, call.id);
  const { backgroundTaskId, taskId } = fieldsOf(hook.tool_response);
  const task = call.kind === 'shell' ? (nameOf(backgroundTaskId ?? taskId) ?? undefined) : undefined;
  const goesOn = task !== undefined || leavesProgramRunning(effects);
  const observed = collectObserved(trees);
  // A command that is still running may yet write the files that it names.
  const gaps = saveChanges(store, call, effects, observed, input, goesOn);
  const roots = goesOn ? findPlacesAtRisk(effects, trees) : [];
  if (roots.length) writeValue(store, PENDING_COMMANDS, call.id, { roots, until: null, task } satisfies PendingCommand);
  else saveGaps(store, call, [...findUncomparedTrees(call, effects, trees), ...gaps], call.ended);
}

/**
 * Settles a call whose end no hook reported, by a comparison made some time after the call. A file that is still
 * unchanged cannot have been written by the call, so the gap shrinks to the files that have changed.
 */
export function finishUnreportedCall(store: Store, { hook, time, trees = [] }: Comparison): void {
  const id = nameOf(hook.tool_use_id) ?? '';
  const [open, stored] = [readValue<PendingCommand>(store, PENDING_COMMANDS, id), eventById(store, id)];
  if (!open) return;
  dropPending(store, id);
  if (!stored || stored.outcome === 'denied') return;
  const call = { ...stored, source: 'hook' as const };
  const effects = findHookEffects(hook, call);
  const unseen = open.roots.length ? findUncomparedTrees(call, effects, trees) : [];
  if (open.until === null || call.ended === null) {
    const observed = collectObserved(trees);
    const reason = open.until === null ? IN_BACKGROUND : UNFINISHED;
    const gaps = observed ? findWritableSpots(effects, observed, reason) : [];
    saveGaps(store, call, [...unseen, ...gaps], Math.min(time, open.until ?? time));
    return;
  }
  // The call may have waited for permission, and nothing says when it began to run.
  const waited = trees.map((tree) => ({ ...tree, waited: true }));
  const observed = collectObserved(waited, call.ended + STOPPING_MS);
  saveGaps(store, call, [...unseen, ...saveChanges(store, call, effects, observed, stored.input, true)], call.ended);
}

/** Ends the gaps of the background commands that this record shows to be over, and that were not compared. */
export function endBackgroundCommands(store: Store, { hook, time }: SpoolRecord): void {
  const name = hook.hook_event_name;
  if (name !== 'SessionEnd' && name !== 'Stop' && name !== 'UserPromptSubmit') return;
  for (const [id, { roots, until, task }] of readValues<PendingCommand>(store, PENDING_COMMANDS)) {
    const call = eventById(store, id);
    if (!call || until !== null || call.session !== hook.session_id || time < call.time) continue;
    if (!endsTask(hook, task)) continue;
    dropPending(store, id);
    saveGaps(store, call, gapsIn(roots, IN_BACKGROUND), time);
  }
}

/** Brings the gaps of the commands that are still open up to date. With nothing new, it writes nothing. */
export function updatePendingGaps(store: Store, environment: Environment): void {
  for (const id of readValues(store, PENDING_COMMANDS).keys()) {
    if (!planPendingUpdate(store, id, environment)) continue;
    store.transaction(() => planPendingUpdate(store, id, environment)?.());
  }
}

function planPendingUpdate(store: Store, id: string, environment: Environment): (() => void) | null {
  const open = readValue<PendingCommand>(store, PENDING_COMMANDS, id);
  const call = eventById(store, id);
  if (!open) return null;
  if (!call || call.outcome === 'denied') return () => dropPending(store, id);
  const gaps = gapsIn(open.roots, open.until === null ? IN_BACKGROUND : UNFINISHED);
  // The transcript shows the end of a command that the user stopped.
  const wasStopped = open.until !== null && call.outcome === 'failed' && call.ended !== null;
  if (wasStopped || Date.now() - call.time > MAX_PENDING_MS) return () => giveUpWaiting(store, call, open, gaps);
  if (!gaps.length) return null;
  if (runsThisProcess(call, open, environment)) return () => compareNow(store, call, gaps);
  return eventById(store, gapId(id, 0)) ? null : () => saveGaps(store, call, gaps, open.until);
}

function giveUpWaiting(store: Store, call: StoredEvent, { until }: PendingCommand, gaps: BlindSpot[]): void {
  const last = findEvents(store, { session: call.session ?? '', since: call.time }).at(-1) ?? call;
  const time = until === null ? (last.ended ?? last.time) : (call.ended ?? until);
  const watch = loadWatch(store.folder, call.session, call.id);
  if (watch) finishUnreportedCall(store, { hook: watch.hook, time, trees: compareTrees(watch) });
  else {
    dropPending(store, call.id);
    saveGaps(store, call, gaps, time);
  }
}

/** Whether this process runs inside the command, as the pre-commit hook does in `generate && git commit`. */
function runsThisProcess(call: StoredEvent, { until }: PendingCommand, { variables }: Environment): boolean {
  const isRunning = call.outcome === 'unknown' && until !== null && Date.now() < until;
  return isRunning && call.session === variables.CLAUDE_CODE_SESSION_ID;
}

function compareNow(store: Store, stored: StoredEvent, unwatched: BlindSpot[]): void {
  const call = { ...stored, source: 'hook' as const };
  const watch = loadWatch(store.folder, call.session, call.id);
  removeGaps(store, call.id);
  if (!watch) {
    saveGaps(store, call, unwatched, Date.now());
    return;
  }
  const [trees, effects] = [compareTrees(watch), findHookEffects(watch.hook, call)];
  const gaps = saveChanges(store, call, effects, collectObserved(trees), stored.input, false);
  saveGaps(store, call, [...findUncomparedTrees(call, effects, trees), ...gaps], Date.now());
}

/**
 * Saves the edits that a comparison shows, and returns the gaps that remain. With `isPartial`, a file that shows no
 * change may have been written all the same.
 */
function saveChanges(
  store: Store,
  call: BareEvent,
  effects: CallEffects,
  seen: ObservedChanges | undefined,
  input: number | null,
  isPartial: boolean,
): BlindSpot[] {
  if (!seen) return [];
  const observed = markOverlaps(store, call, seen);
  const result = { succeeded: call.outcome === 'ok', observed: isPartial ? { ...observed, complete: [] } : observed };
  saveEvents(store, [{ ...call, edits: findCallEdits(effects, result), observed: true, reasons: [] }], input);
  return findBlindSpots(effects, observed);
}

/** Returns a gap for each tree that the recorder could not compare, unless the call cannot have authored anything. */
function findUncomparedTrees({ kind }: BareEvent, { effects }: CallEffects, trees: TreeRecord[]): BlindSpot[] {
  const spots = trees.flatMap(({ root, gap }) => (gap ? [{ path: root, reason: gap }] : []));
  if (kind !== 'shell') return effects.some((effect) => effect.kind === 'opaque') ? spots : [];
  return onlyBringsInText(effects) ? [] : spots;
}

function findHookEffects(hook: Fields, { tool, cwd }: BareEvent): CallEffects {
  return findCallEffects(tool ?? '', fieldsOf(hook.tool_input), cwd);
}

function findPlacesAtRisk({ effects }: CallEffects, trees: TreeRecord[]): string[] {
  return trees.flatMap(({ root }) => findWritablePaths(effects, root));
}

const gapId = (call: string, index: number): string => `gap:${call}:${index}`;
const gapsIn = (roots: string[], reason: string): BlindSpot[] => roots.map((path) => ({ path, reason }));

function saveGaps(store: Store, call: BareEvent, gaps: BlindSpot[], ended: number | null): void {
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
