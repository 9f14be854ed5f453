/** The sources are in order from the most trusted to the least. */
export const EVENT_SOURCES = ['transcript', 'hook', 'audit-log'] as const;

export type EventSource = (typeof EVENT_SOURCES)[number];
export type Outcome = 'ok' | 'failed' | 'denied' | 'unknown';

export interface Subagent {
  id: string;
  type: string | null;
}
