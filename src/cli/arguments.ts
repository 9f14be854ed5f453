import { statIfThere } from '../util/fs.ts';
import { ask } from './ask.ts';
import type { EvidenceOptions } from './options.ts';

/** Whether an argument names a path that blame can answer for. A path wins over a command, a commit or `FILE:LINE`. */
export async function isPath(name: string, options: EvidenceOptions & { rev?: string }): Promise<boolean> {
  if (statIfThere(name)) return true;
  return ask('isPath', { path: name, revision: options.rev }, options);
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
