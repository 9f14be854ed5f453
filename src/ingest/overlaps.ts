import type { BareEvent } from '../model/event.ts';
import { findRootsToWatch } from '../recorder/repo-roots.ts';
import { asBash } from '../sources/agents/common/call-effects.ts';
import { findEffects } from '../sources/shell/effects.ts';
import type { ObservedChanges } from '../sources/shell/observed.ts';
import { mayCover } from '../sources/shell/words.ts';
import { findEvents, type StoredEvent } from '../store/events.ts';
import { readValue } from '../store/kv.ts';
import type { Store } from '../store/store.ts';
import { pathWithin } from '../util/paths.ts';
import { PENDING_COMMANDS, type PendingCommand } from './types.ts';

/** This is well above the longest time that Claude Code lets a command run. */
const LONGEST_COMMAND_MS = 60 * 60_000;
/** An edit's hook starts a little after the file was written. */
const HOOK_DELAY_MS = 1000;

/** A shell event's command, as Bash would read it. */
export function commandOf({ tool, text }: Pick<BareEvent, 'tool' | 'text'>): string {
  return asBash(tool, text ?? '');
}

/** Marks the changes that another session or subagent may have made while `call` was running. */
export function markOverlaps(store: Store, call: BareEvent, observed: ObservedChanges): ObservedChanges {
  if (!observed.files.length) return observed;
  const end = call.ended ?? Date.now();
  const nearby = {
    kinds: ['edit', 'shell'],
    since: call.time - LONGEST_COMMAND_MS,
    until: end + HOOK_DELAY_MS,
  } as const;
  const writers = findEvents(store, nearby)
    .filter((other) => other.session !== call.session || other.subagent?.id !== call.subagent?.id)
    .filter((other) => findEndTime(store, other) >= call.time && (other.kind === 'edit' || other.time <= end))
    .map(makeWriteTest);
  const files = observed.files.map((file) => ({
    ...file,
    shared: file.shared || writers.some((writes) => writes(file.path)),
  }));
  return { ...observed, files };
}

function findEndTime(store: Store, { id, kind, outcome, time, ended }: StoredEvent): number {
  if (outcome === 'denied' || (kind === 'edit' && outcome === 'failed')) return Number.NEGATIVE_INFINITY;
  return ended ?? readValue<PendingCommand>(store, PENDING_COMMANDS, id)?.until ?? time;
}

function makeWriteTest(other: StoredEvent): (file: string) => boolean {
  if (other.kind === 'edit') return (file) => file === other.path;
  const effects = findEffects(commandOf(other), other.cwd);
  const roots = other.cwd ? findRootsToWatch(other.text ?? '', other.cwd) : [];
  return (file) => {
    const isNear = roots.some((root) => pathWithin(root, file) !== null);
    return isNear && effects.some((effect) => effect.kind === 'opaque' || mayCover(effect.path, file));
  };
}
