import type { Environment } from '../util/environment.ts';

export interface IngestOptions {
  environment: Environment;
  /** The time after which a large backlog of transcripts is left for a later run. */
  deadline?: number;
  warn: (message: string) => void;
  /** Called now and then while `what` is being read, with the bytes done and the bytes in all. */
  progress: (what: string, done: number, total: number) => void;
  /**
   * Whether the agent's own words are kept, as they are by default. This is called only when there is something to
   * save.
   */
  keepsReplies?: () => Promise<boolean>;
  /**
   * Returns the ids of the agents whose logs are not to be read. This is called only when there is something to read.
   */
  skippedAgents?: () => Promise<readonly string[]>;
  /** Called when stored text has changed, so that nothing made from it may be used again. */
  clearCache?: () => void;
  /** The repository that the command runs in, whose own audit logs are looked for too. */
  repositoryRoot: string | null;
  /** The absolute paths of the audit logs that flags and git's settings name. */
  auditLogs: string[];
}
