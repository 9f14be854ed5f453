import { sum } from '../util/collections.ts';
import type { AgentEvent, EventSource, Outcome } from './event.ts';

export type Span = [start: number, end: number];

export function lengthOf(spans: Span[]): number {
  return sum(spans, ([start, end]) => end - start);
}

/**
 * Whether an event is the start of a subagent that an audit log only suggests, since the log names no tool and no
 * subagent.
 */
export function isProbableStart({
  kind,
  tool,
  subagent,
  sources,
}: Pick<AgentEvent, 'kind' | 'tool' | 'subagent'> & { sources: EventSource[] }): boolean {
  return kind === 'subagent' && tool === null && subagent === null && isLogOnly({ sources });
}

/**
 * Whether only audit logs tell of an event. An audit log holds only what its hook was set up to write, so a call that
 * is missing from it may still have happened.
 */
export function isLogOnly({ sources }: { sources: EventSource[] }): boolean {
  return sources.every((source) => source === 'audit-log');
}

/**
 * Returns the outcome of one write of a call. The writes of a failed command are `unknown` and not `failed`, because
 * the command can have made them before it failed.
 */
export function outcomeOf({
  event,
  certain,
}: {
  event: Pick<AgentEvent, 'kind' | 'outcome'>;
  certain: boolean;
}): Outcome {
  if (event.outcome === 'denied' || (event.outcome === 'failed' && event.kind !== 'shell')) return event.outcome;
  return event.outcome === 'ok' && (certain || event.kind === 'edit') ? 'ok' : 'unknown';
}

export function isTemporary(path: string): boolean {
  return /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|dev\/shm)\/|\/AppData\/Local\/Temp\//.test(path);
}

/** The reasons why a write is a surprise, with the most serious first. */
export const REASONS = ['sensitive', 'unexpected', 'outside', 'ignored'] as const;

export type SurpriseReason = (typeof REASONS)[number];
