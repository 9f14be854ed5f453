// This process waits for the end of one session, and then leaves nothing of it in the spool or among the snapshots.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { spoolFolder } from '../sources/spool/format.ts';
import { ageOf, listNames, readTextOrNull, removeFile } from '../util/small-files.ts';
import { isRunning, pidFileOf } from './cleanup.ts';
import { dropWatchesOf } from './saved-watches.ts';

const POLL_MS = 1000;
/** A spool that gets no record for this long is archived, so that little is left if this process is killed too. */
const QUIET_MS = 20_000;
/** Another process may hold the store's lock for a while. */
const MAX_ATTEMPTS = 3;

const [state = '', session = '', folder = '', clientArgument] = process.argv.slice(2);
/**
 * The client's process id is 0 if the client does not tell it to its hooks. The session is then followed only until it
 * goes quiet.
 */
const client = Number(clientArgument);
const pidFile = pidFileOf(state, session);
const ownsPidFile = (): boolean => readTextOrNull(pidFile) === String(process.pid);
const isClientGone = (): boolean => client !== 0 && !isRunning(client);
let lastArchived: string | undefined;

for (;;) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  if (!ownsPidFile() || isClientGone()) break;
  if (Math.abs(ageOf(spoolFolder(state))) < QUIET_MS) continue;
  if (client === 0) break;
  archive();
}
// From here on, a hook that writes another record starts another process.
if (ownsPidFile()) removeFile(pidFile);
archive();
// The command of a killed client may still be running, so its gap is not narrowed by a last comparison.
if (isClientGone() && !existsSync(pidFile)) dropWatchesOf(state, session);

function archive(): void {
  const newest = listNames(spoolFolder(state)).findLast((name) => name.endsWith('.json'));
  if (newest === undefined || newest === lastArchived) return;
  lastArchived = newest;
  // With the session's id, `archive` would take itself for part of the command that the session is running.
  const env = { ...process.env, CC_BLAME_HOME: state, CLAUDE_CODE_SESSION_ID: undefined };
  const args = [join(__dirname, 'cc-blame.cjs'), 'archive', '--quiet'];
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    // The client removes a worktree that it made when its session ends.
    const cwd = existsSync(folder) ? folder : undefined;
    if (spawnSync(process.execPath, args, { cwd, env, stdio: 'ignore', windowsHide: true }).status === 0) return;
  }
}
