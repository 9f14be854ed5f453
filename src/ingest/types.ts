import type { Stats } from 'node:fs';

/** The kv topic of shell commands that have begun and not been seen to end. */
export const PENDING_COMMANDS = 'open-call';
/** After this time a pending command is given up, and whatever a killed hook left on disk is deleted. */
export const MAX_PENDING_MS = 24 * 60 * 60_000;

/** A shell command whose end the recorder has not seen. Each of the `roots` has a gap until the end is seen. */
export interface PendingCommand {
  /** The files, or else the working trees, that the command may write in. */
  roots: string[];
  /** When Claude Code would have stopped the command, or null once it runs in the background. */
  until: number | null;
  /** Claude Code's id of the background task. */
  task?: string;
}

export interface FoundLog {
  /** The canonical path, with links resolved. */
  path: string;
  /** The path as it was found or named. */
  spelled: string;
  isNamed: boolean;
  stats: Stats;
}
