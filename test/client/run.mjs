// Installs the pinned Claude Code client, and runs the tests that drive it in a network namespace with only loopback.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const here = fileURLToPath(new URL('.', import.meta.url));
if (process.platform !== 'linux') {
  console.error('These tests need Linux: they cut the client off from the network with `unshare`.');
  process.exit(2);
}
if (!existsSync(`${here}node_modules/@anthropic-ai/claude-code`)) {
  execFileSync('npm', ['ci', '--ignore-scripts', '--prefix', here], { cwd: here, stdio: 'inherit' });
}

const vitest = [process.execPath, 'node_modules/vitest/vitest.mjs', 'run', '--project', 'client'];
const isolate = [process.getuid() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const { status, error } = spawnSync('unshare', [...isolate, ...vitest, ...process.argv.slice(2)], {
  cwd: `${here}../..`,
  env: { ...process.env, PATH: `${process.env.PATH}:/usr/sbin:/sbin` },
  stdio: 'inherit',
});
if (error) console.error(`Could not run unshare: ${error.message}`);
process.exit(status ?? 2);
