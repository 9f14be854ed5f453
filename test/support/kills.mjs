import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { LAUNCHER } from './world.mjs';

const KILLER = fileURLToPath(new URL('./kill-at.cjs', import.meta.url));

/** Yields a copy of the world's store as each step of a program in turn leaves it when it is killed there. */
export function* killedCopies(world, program = [LAUNCHER, 'archive'], folder = '.') {
  for (let step = 1; ; step++) {
    const storeFolder = `${world.storeFolder}-${step}`;
    if (fs.existsSync(world.storeFolder)) fs.cpSync(world.storeFolder, storeFolder, { recursive: true });
    const env = { KILL_AT: step, CC_BLAME_HOME: storeFolder };
    const args = ['--require', KILLER, ...program];
    const { status, stdout } = world.folder(folder).spawn(process.execPath, args, { env });
    // Windows has no signals, so the status does not tell a kill.
    if (!stdout.endsWith('killed')) return expect([status, step > 3]).toEqual([0, true]);
    yield { ...world, storeFolder };
  }
}
