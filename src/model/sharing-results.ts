// The results of `push` and `pull`. Their fields are described with the JSON output.
import type { HoldingsJson, PullJson, PushJson } from './json/setup.ts';

export type Holdings = HoldingsJson;
export type PullResult = Omit<PullJson, 'schema'>;
export type PulledRef = PullJson['refs'][number];

export interface PushResult extends Omit<PushJson, 'schema' | 'sent'> {
  /** The text of each file of the ref that is sent, by name. */
  sent: Map<string, string>;
}
