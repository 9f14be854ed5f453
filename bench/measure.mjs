import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { LAUNCHER } from '../test/support/world.mjs';

const PEAK_MEMORY = fileURLToPath(new URL('peak-memory.cjs', import.meta.url));

/** The milliseconds that a program takes in a checkout. */
export function time(repo, program, ...args) {
  const start = performance.now();
  const { status, stderr } = repo.spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}

export const timeNode = (repo) => time(repo, process.execPath, '-e', '0');
export const timeCommand = (repo, ...args) => time(repo, process.execPath, LAUNCHER, ...args);

/** The time and the peak memory of one cc-blame call. */
export function timeWithMemory(repo, ...args) {
  const ms = time(repo, process.execPath, '--require', PEAK_MEMORY, LAUNCHER, ...args);
  return { ms, megabytes: Number(fs.readFileSync(`${repo.world.home}/peak-memory`, 'utf8')) / 1e6 };
}

/** The milliseconds that git takes to blame each file, two at a time. */
export async function timeGitBlames(repo, files) {
  const start = performance.now();
  const waiting = [...files];
  const work = async () => {
    for (let file = waiting.pop(); file; file = waiting.pop()) {
      const options = { cwd: repo.root, env: repo.world.env, stdio: 'ignore' };
      await once(spawn('git', ['blame', '--porcelain', '--', file], options), 'close');
    }
  };
  await Promise.all([work(), work()]);
  return performance.now() - start;
}

/** Takes turns between the measurements, so that a busy moment hits all alike, and gives the median of each. */
export async function medians(rounds, measurements) {
  const samples = Object.fromEntries(Object.keys(measurements).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(measurements)) samples[name].push(await measure(round));
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** `count` items, evenly spaced. */
export function spread(items, count) {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, index) => items[Math.floor(((index + 0.5) * items.length) / length)]);
}
