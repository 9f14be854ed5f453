import { takeInAuditLogs } from './audit-intake.ts';
import { StoreRebuilt } from './faults.ts';
import { takeInSpool } from './spool-intake.ts';
import type { Store } from './store.ts';
import { takeInTranscripts } from './transcript-intake.ts';

export interface IntakeOptions {
  /** The repository that the command runs in, whose own audit logs are looked for too. */
  repositoryRoot: string | null;
  /** Absolute paths, from flags and from git's settings. */
  auditLogs: string[];
  /** The time after which a large backlog of transcripts is left for a later run. */
  deadline?: number;
  warn(message: string): void;
  /** Called now and then while `what` is being read, with the bytes done and the bytes in all. */
  progress(what: string, done: number, total: number): void;
}

/** A rebuild, and then a copy in memory. */
const MOST_RESCUES = 2;

/** Takes in whatever is new in every source. With nothing new it writes nothing, so it can be called again and again. */
export async function takeIn(store: Store, options: IntakeOptions): Promise<void> {
  for (let rescues = 0; ; rescues++) {
    try {
      await takeInTranscripts(store, options);
      await takeInSpool(store, options);
      await takeInAuditLogs(store, options);
      return;
    } catch (error) {
      if (rescues === MOST_RESCUES || !(error instanceof StoreRebuilt || store.rescue(error))) throw error;
    }
  }
}
