import { lastPull } from '../git/remote/last-pull.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { usesShared } from '../snapshot/team/setting.ts';
import { type EvidenceSummary as StoreSummary, summarizeStore } from '../store/coverage.ts';

export interface EvidenceSummary extends StoreSummary {
  /** When teammates' evidence was last fetched. Null if never, or by a version that did not note it. */
  pulled: number | null;
  /** Evidence that came through git counts here. */
  usesShared: boolean;
  /** The user publishes with each push. */
  isSharing: boolean;
}

/** Describes how far the evidence behind an answer reaches. */
export function summarizeEvidence({ store, environment, repository, config }: Snapshot): EvidenceSummary {
  const isSharedUsed = repository !== null && usesShared(config);
  return {
    ...summarizeStore(store, environment),
    usesShared: isSharedUsed,
    pulled: isSharedUsed ? lastPull(repository) : null,
    isSharing: isSharedUsed && config.get('cc-blame.pushhook')?.at(-1) === 'true',
  };
}
