import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { onWindows } from './platform.mjs';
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

/**
 * Gives the same as `killedCopies` from a single process: a kill leaves the files just as the process has written them
 * so far, and so does a copy. But a copy is another store to the cache, and Windows lets nobody read SQLite's locks.
 */
export function copiesAtEachStep(world, program = [LAUNCHER, 'archive']) {
  if (onWindows) return killedCopies(world, program);
  const folder = `${world.storeFolder}-running`;
  if (fs.existsSync(world.storeFolder)) fs.cpSync(world.storeFolder, folder, { recursive: true });
  const env = { COPY_TO: world.storeFolder, CC_BLAME_HOME: folder };
  const { status, stderr } = world.folder('.').spawn(process.execPath, ['--require', KILLER, ...program], { env });
  const copies = [];
  for (let step = 1; fs.existsSync(`${world.storeFolder}-${step}`); step++)
    copies.push({ ...world, storeFolder: `${world.storeFolder}-${step}` });
  expect([status, copies.length >= 3], stderr).toEqual([0, true]);
  return copies;
}
