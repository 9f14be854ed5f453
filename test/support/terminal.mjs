import { spawnSync } from 'node:child_process';
import { LAUNCHER } from './world.mjs';

/** util-linux's `script` supplies the terminal. Other systems' takes other options. */
export const hasTerminal = /util-linux/.test(spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout);

/** What cc-blame writes to a real terminal, on stdout and stderr. */
export function onTerminal(repo, args, { columns = 80, rows = 1000, env, input } = {}) {
  const words = [process.execPath, LAUNCHER, ...args].map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  const command = `stty cols ${columns} rows ${rows} -onlcr; ${words.join(' ')}`;
  return repo.spawn('script', ['-qec', command, '/dev/null'], { env: { TERM: 'xterm', ...env }, input }).stdout;
}
