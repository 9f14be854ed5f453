import { lastPull } from '../git/remote/last-pull.ts';
import { isOff } from '../git/repository.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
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
  const usesShared = repository !== null && !isOff(config, 'cc-blame.useshared');
  return {
    ...summarizeStore(store, environment),
    usesShared,
    pulled: usesShared ? lastPull(repository) : null,
    isSharing: usesShared && config.get('cc-blame.pushhook')?.at(-1) === 'true',
  };
}
