import { claudeCode } from '../sources/agents/claude-code/adapter.ts';
import { StoreRebuilt } from '../store/faults.ts';
import type { Store } from '../store/store.ts';
import { syncTombstones } from '../store/tombstone-file.ts';
import { dropStaleFaults, ingestAgentLogs } from './agent-logs.ts';
import { ingestAuditLogs } from './audit-logs.ts';
import type { IngestOptions } from './options.ts';
import { ingestPromptHistory } from './prompt-history.ts';
import { redactStored } from './redact-stored.ts';
import { ingestSpool } from './spool.ts';

export type { IngestOptions };

export type LogPlaces = Pick<IngestOptions, 'repositoryRoot' | 'auditLogs' | 'environment'>;

/** A failing store is rescued at most twice: by a rebuild, and then by a copy in memory. */
const MAX_RESCUES = 2;

/**
 * Ingests whatever is new in every source. With nothing new it writes nothing, so it can be called again and again.
 * The usual logs are read first, so git can still be finding other `places`, which then replace those in the options.
 */
export async function ingest(store: Store, options: IngestOptions, places?: () => Promise<LogPlaces>): Promise<void> {
  for (let rescues = 0; ; rescues++) {
    try {
      syncTombstones(store);
      await redactStored(store, options);
      await ingestAgentLogs(store, options);
      const located = { ...options, ...(await places?.()) };
      if (located.environment.otherClaudeFolders?.length) await ingestAgentLogs(store, located, [claudeCode]);
      dropStaleFaults(store, located.environment);
      await ingestSpool(store, options);
      await ingestAuditLogs(store, located);
      await ingestPromptHistory(store, located);
      return;
    } catch (error) {
      if (rescues === MAX_RESCUES || !(error instanceof StoreRebuilt || store.rescue(error))) throw error;
    }
  }
}
