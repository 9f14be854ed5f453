import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** Installs the clients pinned in `folders`, and runs a vitest project in a network namespace with only loopback. */
export function runWithClients(project, folders) {
  if (process.platform !== 'linux') {
    console.error('These tests need Linux: they cut the client off from the network with `unshare`.');
    process.exit(2);
  }
  for (const cwd of folders.map((folder) => root + folder)) {
    // npm writes this file last.
    if (existsSync(`${cwd}/node_modules/.package-lock.json`)) continue;
    execFileSync('npm', ['ci', '--ignore-scripts', '--prefix', cwd], { cwd, stdio: 'inherit' });
  }

  const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', project];
  const isolate = [process.getuid() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const { status, error } = spawnSync('unshare', [...isolate, ...vitest, ...process.argv.slice(2)], {
    cwd: root,
    env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
    stdio: 'inherit',
  });
  if (error) console.error(`Could not run unshare: ${error.message}`);
  process.exit(status ?? 2);
}
