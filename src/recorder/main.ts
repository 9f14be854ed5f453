// This is the Claude Code hook. It starts for every tool call, so it loads little and prints nothing. Its exit status
// is always 0.
import { readSync } from 'node:fs';
import { homedir } from 'node:os';
import { parseObject } from '../sources/records.ts';
import { MAX_RECORD_BYTES } from '../sources/spool/format.ts';
import { isFromOtherAgent } from '../sources/spool/hooks.ts';
import { environmentOf } from '../util/environment.ts';
import { ensureCleanup } from './cleanup.ts';
import { logFailure } from './failures.ts';
import { record } from './record.ts';

const began = Math.round(Date.now() - process.uptime() * 1000);
// `init` passes the folder that it used, since Claude Code may be started without the user's shell settings.
const state = (!process.env.CC_BLAME_HOME && process.argv[2]) || environmentOf(process.env, homedir()).stateFolder;

try {
  const payload = readPayload();
  if (!isFromOtherAgent(payload, Boolean(process.env.COPILOT_CLI))) {
    record(payload, state, began);
    ensureCleanup(state, payload);
  }
} catch (error) {
  logFailure(state, error);
}
// Nothing is pending, and exiting at once saves the time that Node takes to shut down.
process.exit(0);

function readPayload(): Record<string, unknown> {
  const payload = parseObject(readInput());
  if (typeof payload?.hook_event_name === 'string') return payload;
  throw new Error('the input is not a Claude Code hook payload');
}

function readInput(): Buffer {
  const pieces: Buffer[] = [];
  let total = 0;
  for (let size = -1; size !== 0; ) {
    const piece = Buffer.allocUnsafe(2 ** 16);
    try {
      size = readSync(0, piece);
      total += size;
      // The rest is still read, or Claude Code would meet a closed pipe.
      if (total <= MAX_RECORD_BYTES) pieces.push(piece.subarray(0, size));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') break;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  if (total > MAX_RECORD_BYTES) throw new Error(`the input is over ${MAX_RECORD_BYTES / 2 ** 20} MiB`);
  return Buffer.concat(pieces);
}
