import type { Command } from 'commander';
import { comparisonJson, renderComparison } from '../../render/activity/compare.ts';
import { UserError } from '../../util/errors.ts';
import { type ActivityOptions, parseLimit } from '../activity-options.ts';
import { ask } from '../ask.ts';
import { addEvidenceOptions } from '../options.ts';
import { currentScreen, show, showJson } from '../output.ts';

interface CompareOptions extends ActivityOptions {
  around?: string;
  limit: number;
}

const USAGE = 'Run `cc-blame compare A B` with ids from `cc-blame sessions`, or `cc-blame compare --around REV`.';

export function define(command: Command): void {
  addEvidenceOptions(command)
    .argument('[a]', 'a session: any unique start of its id, or "last"')
    .argument('[b]', 'another session')
    .option('--around <rev>', 'compare the sessions before a commit with those after it')
    .option('-n, --limit <count>', 'how many sessions on each side of the commit, or "all"', parseLimit, 10)
    .option('--json', 'print JSON')
    .action(async (a: string | undefined, b: string | undefined, options: CompareOptions) => {
      const sides = chooseSides(a, b, options);
      const comparison = await ask('compare', { ...sides }, options);
      if (options.json) showJson(comparisonJson(comparison));
      else await show(renderComparison(currentScreen(), comparison));
    });
}

function chooseSides(
  a: string | undefined,
  b: string | undefined,
  { around, limit }: CompareOptions,
): { ids: [string, string] } | { around: string; limit: number } {
  if (around === undefined) {
    if (a === undefined || b === undefined) throw new UserError('compare needs two sessions, or a commit', USAGE);
    return { ids: [a, b] };
  }
  if (a !== undefined) throw new UserError('--around takes no sessions', USAGE);
  if (limit === 0) throw new UserError('--limit 0 leaves nothing to compare', 'Give 1 or more.');
  return { around, limit };
}
