import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** The milliseconds that a program takes in a checkout: Infinity if it runs past `options.timeout`. */
export function time(repo, program, args, options = {}) {
  const start = performance.now();
  const { status, stderr, error } = repo.spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'], ...options });
  if (error?.code === 'ETIMEDOUT') return Infinity;
  // `sessions ID --patch` exits with 1 when others have built on the session's work.
  if (status !== 0 && !(status === 1 && args.includes('--patch')))
    throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return performance.now() - start;
}

export const timeNode = (repo) => median([1, 2, 3].map(() => time(repo, process.execPath, ['-e', '0'])));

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
  const samples = measurements.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measurements.entries()) samples[index].push(await measure());
  }
  return samples.map(median);
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** `count` items, evenly spaced. */
export function spread(items, count) {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, index) => items[Math.floor(((index + 0.5) * items.length) / length)]);
}

/** The milliseconds that some work in this process takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Prints one amount for each build. `baseline` is one for all, or one for each. A missed `limit` fails the run. */
export function show(work, amounts, baseline, limit, unit = 'ms') {
  const ratios = amounts.map((amount, index) => amount / (baseline?.[index] ?? baseline));
  const cells = amounts.map((amount, index) => {
    const figure = amount === Infinity ? 'timed out' : `${amount.toFixed(unit === 'MB' ? 1 : 0)} ${unit}`;
    return `${figure.padStart(10)} ${(Number.isFinite(ratios[index]) ? `${ratios[index].toFixed(2)} ×` : '').padStart(9)}`;
  });
  if (amounts.length === 2) cells.push(` ${((100 * amounts[0]) / amounts[1]).toFixed(0).padStart(4)}%`);
  const isOver = limit !== undefined && !(ratios[0] <= limit);
  if (isOver) process.exitCode = 1;
  const target = limit === undefined ? '' : `at most ${limit}${isOver ? '  OVER' : ''}`;
  console.log(`${work.padEnd(72)} ${cells.join('  |')}  ${target}`.trimEnd());
}
