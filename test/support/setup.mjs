import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { homeVariables } from './platform.mjs';

const MEMORY = '/dev/shm';
const MIN_FREE_BYTES = 4e9;

/** Builds the command, and keeps every test away from the real home folder and its settings. */
export default async function setup() {
  // Suites that run side by side must not rewrite the build under each other.
  if (!process.env.CC_BLAME_TEST_BUILT) await import('../../scripts/bundle.mjs');
  const home = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'ccb-')));
  const scratch = makeFolderInMemory() ?? home;
  for (const name of Object.keys(process.env)) {
    if (/^(CLAUDE|ANTHROPIC|CODEX|OPENCODE|COPILOT|GEMINI|CURSOR|PI_|GIT_|XDG_)/.test(name)) delete process.env[name];
  }
  Object.assign(process.env, {
    ...homeVariables(home),
    TMPDIR: home,
    TEMP: home,
    CC_BLAME_TEST_SCRATCH: scratch,
    CC_BLAME_MANAGED_SETTINGS: path.join(home, 'managed'),
    CLAUDE_CONFIG_DIR: path.join(home, '.claude'),
    CC_BLAME_HOME: path.join(home, 'store'),
    // Starting a program copies the page tables of all that malloc holds, so glibc is told to give large blocks back.
    GLIBC_TUNABLES: 'glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=131072',
  });
  // The last worker is still ending, and vitest reports it as stuck if this thread blocks for ten seconds.
  return async () => {
    for (const folder of [scratch, home]) await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 5 });
  };
}

/** Makes a folder in Linux's shared memory, unless the user chose a place, or that one is small or forbids programs. */
function makeFolderInMemory() {
  if (process.env.TMPDIR || process.platform !== 'linux') return null;
  const mount = fs
    .readFileSync('/proc/mounts', 'utf8')
    .split('\n')
    .findLast((row) => row.includes(` ${MEMORY} `));
  if (!mount || mount.includes('noexec')) return null;
  const { bavail, bsize } = fs.statfsSync(MEMORY);
  return bavail * bsize < MIN_FREE_BYTES ? null : fs.mkdtempSync(`${MEMORY}/ccb-`);
}
