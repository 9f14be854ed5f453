import type { Environment } from '../util/environment.ts';

export interface IngestOptions {
  environment: Environment;
  /** The time after which a large backlog of transcripts is left for a later run. */
  deadline?: number;
  warn(message: string): void;
  /** Called now and then while `what` is being read, with the bytes done and the bytes in all. */
  progress(what: string, done: number, total: number): void;
  /** The repository that the command runs in, whose own audit logs are looked for too. */
  repositoryRoot: string | null;
  /** Absolute paths, from flags and from git's settings. */
  auditLogs: string[];
}
