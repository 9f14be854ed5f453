// The Claude Code hook. It starts for every tool call, so it loads little, prints nothing and always exits with 0.
// Its files import Node's modules by name: the bundle would copy each one that is imported whole.
import { readSync } from 'node:fs';
import { stateFolder } from '../model/paths.ts';
import { isFields } from '../sources/json.ts';
import { logFailure } from './failures.ts';
import { record } from './record.ts';

const began = Math.round(Date.now() - process.uptime() * 1000);
// `init` passes the folder that it used, since Claude Code may be started without the user's shell settings.
const state = (!process.env.CC_BLAME_HOME && process.argv[2]) || stateFolder();

try {
  record(readPayload(), state, began);
} catch (error) {
  logFailure(state, error);
}
// Nothing is pending, and this spares Node its tidying up.
process.exit(0);

function readPayload(): Record<string, unknown> {
  const text = readInput().toString();
  try {
    const payload: unknown = JSON.parse(text);
    if (isFields(payload) && typeof payload.hook_event_name === 'string') return payload;
  } catch {
    // The parser's own message quotes its input, which may hold a secret.
  }
  throw new Error('the input is not a Claude Code hook payload');
}

function readInput(): Buffer {
  const pieces: Buffer[] = [];
  for (let size = -1; size !== 0; ) {
    const piece = Buffer.allocUnsafe(2 ** 16);
    try {
      size = readSync(0, piece);
      pieces.push(piece.subarray(0, size));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') break;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return Buffer.concat(pieces);
}
