import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { failureLog } from '../sources/spool/format.ts';
import { messageOf } from '../util/errors.ts';

export interface Failure {
  time: number;
  message: string;
}

const MAX_LOG_BYTES = 256 * 1024;

/**
 * Adds a failure to the recorder's log, and never throws. If the log cannot be written, the failure shows only as a
 * call that the hook missed.
 */
export function logFailure(state: string, error: unknown): void {
  try {
    const log = failureLog(state);
    mkdirSync(state, { recursive: true, mode: 0o700 });
    if (existsSync(log) && statSync(log).size > MAX_LOG_BYTES) renameSync(log, `${log}.1`);
    const message = messageOf(error).replace(/\s+/g, ' ').slice(0, 300);
    appendFileSync(log, `${new Date().toISOString()} ${message}\n`, { mode: 0o600 });
  } catch {}
}

/** Returns the logged failures, oldest first. */
export function readFailures(state: string): Failure[] {
  const logs = [`${failureLog(state)}.1`, failureLog(state)].filter((log) => existsSync(log));
  return logs
    .flatMap((log) => readFileSync(log, 'utf8').split('\n'))
    .map((line) => ({ time: Date.parse(line.slice(0, line.indexOf(' '))), message: line.slice(line.indexOf(' ') + 1) }))
    .filter(({ time }) => Number.isFinite(time));
}
