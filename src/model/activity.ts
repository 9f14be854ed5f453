import { sum } from '../util/collections.ts';
import type { AgentEvent, EventSource, Outcome } from './event.ts';

export type Span = [start: number, end: number];

export function lengthOf(spans: Span[]): number {
  return sum(spans, ([start, end]) => end - start);
}

export function isProbableStart({
  kind,
  tool,
  subagent,
  sources,
}: Pick<AgentEvent, 'kind' | 'tool' | 'subagent'> & { sources: EventSource[] }): boolean {
  return kind === 'subagent' && tool === null && subagent === null && isLogOnly({ sources });
}

/** A log holds only what its hook was set up for, so what it lacks may have happened all the same. */
export function isLogOnly({ sources }: { sources: EventSource[] }): boolean {
  return sources.every((source) => source === 'audit-log');
}

/** A failed command keeps only the writes that it can have made before it failed. */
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
  return /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders)\/|\/AppData\/Local\/Temp\//.test(path);
}

/** In the order of their weight. */
export const REASONS = ['sensitive', 'unexpected', 'outside', 'ignored'] as const;

export type SurpriseReason = (typeof REASONS)[number];
