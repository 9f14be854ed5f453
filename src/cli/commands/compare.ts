import type { Command } from 'commander';
import { comparisonJson, renderComparison } from '../../render/activity/compare.ts';
import { UserError } from '../../util/errors.ts';
import { parseLimit } from '../activity-options.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson } from '../output.ts';

type Options = OptionsOf<typeof define>;

const USAGE = 'Run `cc-blame compare A B` with ids from `cc-blame sessions`, or `cc-blame compare --around REV`.';

export function define(command: Command) {
  return command
    .addOption(AUDIT_LOG)
    .argument('[a]', 'a session: any unique start of its id, or "last"')
    .argument('[b]', 'another session')
    .option('--around <rev>', 'compare the sessions before a commit with those after it')
    .option('-n, --limit <count>', 'how many sessions on each side of the commit, or "all"', parseLimit, 10)
    .option('--json', 'print JSON');
}

export async function run(a: string | undefined, b: string | undefined, options: Options): Promise<void> {
  const comparison = await ask('compare', chooseSides(a, b, options), options);
  if (options.json) showJson(comparisonJson(comparison));
  else await show(renderComparison(currentScreen(), comparison));
}

function chooseSides(
  a: string | undefined,
  b: string | undefined,
  { around, limit }: Options,
): { ids: [string, string] } | { around: string; limit: number } {
  if (around === undefined) {
    if (a === undefined || b === undefined) throw new UserError('compare needs two sessions, or a commit', USAGE);
    return { ids: [a, b] };
  }
  if (a !== undefined) throw new UserError('--around takes no sessions', USAGE);
  if (limit === 0) throw new UserError('--limit 0 leaves nothing to compare', 'Give 1 or more.');
  return { around, limit };
}
