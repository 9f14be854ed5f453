// The spool holds text that is not yet redacted, and a client that is killed runs no hook to have it archived.
// So each session has one small process, `cleanup-main.ts`, that waits for its end.

import { join, parse } from 'node:path';
import { type Fields, nameOf } from '../sources/json.ts';
import { sessionFolder } from '../sources/spool/format.ts';
import { attempt } from '../util/errors.ts';
import { readTextOrNull, removeFile, writePrivate } from '../util/small-files.ts';
import { toSafeName } from './saved-watches.ts';

/**
 * This file holds the id of the session's cleanup process. Deleting the file tells that process that the session has
 * ended.
 */
export const pidFileOf = (state: string, session: string): string => join(sessionFolder(state), toSafeName(session));

/** Starts the session's cleanup process unless it is running. Call it after the hook's record has been written. */
export function ensureCleanup(state: string, hook: Fields): void {
  const session = nameOf(hook.session_id);
  if (session === null) return;
  const pidFile = pidFileOf(state, session);
  if (!isRunning(Number(readTextOrNull(pidFile)))) {
    const { spawn } = require('node:child_process') as typeof import('node:child_process');
    const client = Number(process.env.CLAUDE_PID);
    const args = [state, session, nameOf(hook.cwd) ?? '', String(isRunning(client) ? client : 0)];
    // On Windows, a folder in which a process runs cannot be deleted.
    const options = { cwd: parse(state).root, detached: true, stdio: 'ignore', windowsHide: true } as const;
    const child = spawn(process.execPath, [join(__dirname, 'cleanup.cjs'), ...args], options).on('error', () => {});
    child.unref();
    writePrivate(pidFile, String(child.pid));
  }
  if (hook.hook_event_name === 'SessionEnd') removeFile(pidFile);
}

export function isRunning(pid: number): boolean {
  return pid > 0 && attempt(() => process.kill(pid, 0)) === true;
}
