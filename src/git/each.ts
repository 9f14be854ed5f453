import { availableParallelism } from 'node:os';
import { chunks } from '../util/collections.ts';
import { limiter } from '../util/limiter.ts';
import { tryGit } from './run.ts';

/** Keeps the command line short, and the first answers early. */
const MOST_IN_BATCH = 24;
const ALIAS = 'cc-blame-each';
/** No line of what is run this way may look like this. */
const END = '\nended with ';

/**
 * Runs `git ...args item` for each item, and gives what it printed, or null if it failed.
 * Starting a process takes Node longer the more memory it holds, so long lists go through git's own shell in batches.
 */
export function gitForEach(folder: string, args: string[], items: string[]): Promise<Buffer | null>[] {
  const cores = availableParallelism();
  // Other git commands should not have to wait behind all of these.
  const limited = limiter(cores);
  const size = Math.min(MOST_IN_BATCH, Math.ceil(items.length / (2 * cores)));
  return chunks(items, size || 1).flatMap((batch) => {
    const outputs = limited(() => runBatch(folder, args, batch)).catch(() => []);
    return batch.map(async (_, index) => (await outputs)[index] ?? null);
  });
}

async function runBatch(folder: string, args: string[], items: string[]): Promise<(Buffer | null)[]> {
  if (items.length === 1) {
    const { exitCode, stdout } = await tryGit(folder, [...args, ...items]);
    return [exitCode === 0 ? stdout : null];
  }
  // The script names its arguments by number, so the shell never reads a path as code.
  const call = ['git', ...args.map((_, index) => `"\${${index + 1}}"`)].join(' ');
  const calls = items.map((_, index) => `${call} "\${${args.length + index + 1}}"; printf '${END}%s\\n' $?`);
  const config = [`alias.${ALIAS}=!each() { ${calls.join('; ')}; }; each`];
  const { stdout } = await tryGit(folder, [ALIAS, ...args, ...items], { config });
  const outputs: (Buffer | null)[] = [];
  for (let start = 0, end = stdout.indexOf(END); end >= 0; end = stdout.indexOf(END, start)) {
    const next = stdout.indexOf('\n', end + END.length) + 1 || stdout.length;
    outputs.push(stdout.toString('latin1', end + END.length, next) === '0\n' ? stdout.subarray(start, end) : null);
    start = next;
  }
  return outputs;
}
