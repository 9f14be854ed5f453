import type { Command } from 'commander';
import { statIfThere } from '../util/fs.ts';
import { ask } from './ask.ts';
import type { EvidenceOptions } from './options.ts';

/** Whether an argument names a path that blame can answer for. A path wins over a command, a commit or `FILE:LINE`. */
export async function isPath(name: string, options: EvidenceOptions & { rev?: string }): Promise<boolean> {
  if (statIfThere(name)) return true;
  return ask('isPath', { path: name, revision: options.rev }, options);
}

/**
 * Reads the options at the start of `args`, up to the first that `command` does not know. Returns how many arguments
 * they take up, and their values by name.
 */
export function parseLeadingOptions(
  command: Command,
  args: string[],
): { length: number; values: Map<string, string[]> } {
  const values = new Map<string, string[]>();
  let length = 0;
  for (let arg = args[0]; arg?.startsWith('-'); arg = args[length]) {
    const flag = arg.startsWith('--') ? (arg.split('=')[0] as string) : arg.slice(0, 2);
    const option = command.options.find(({ long, short }) => flag === long || flag === short);
    if (!option) break;
    const value = option.required && arg === flag ? args[++length] : arg.slice(flag.length + 1);
    values.set(option.name(), [...(values.get(option.name()) ?? []), value ?? '']);
    length++;
  }
  return { length, values };
}

/**
 * Rewrites git's `-M50` as `-M --move-score=50`, and `-C40` likewise. Commander has no option whose value is optional
 * and only ever attached.
 */
export function spellOutScores(args: string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.flatMap((arg, index) => {
    const [, flags, letter, score = ''] = (index < end && /^(-[wMC]*([MC]))(\d+)$/.exec(arg)) || [];
    return flags ? [flags, `--${letter === 'M' ? 'move' : 'copy'}-score=${score}`] : arg;
  });
}
