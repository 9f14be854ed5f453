import type { Command } from 'commander';
import { readCommits } from '../../git/log.ts';
import { resolveCommit } from '../../git/repository.ts';
import type { Commit } from '../../model/verdict.ts';
import { type Comparison, compareAround, compareSessions } from '../../queries/activity/compare.ts';
import { findSession, openScope } from '../../queries/activity/scope.ts';
import { comparisonJson, comparisonLines } from '../../render/activity/compare.ts';
import { UserError } from '../../util/errors.ts';
import { type ActivityOptions, openActivity, parseLimit } from '../activity.ts';
import { currentFolder, openCurrentProject } from '../context.ts';
import { addEvidenceOptions } from '../evidence.ts';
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
      if (options.around !== undefined && a !== undefined) throw new UserError('--around takes no sessions', USAGE);
      const comparison = await (options.around === undefined ? ofTwo(a, b, options) : around(options.around, options));
      if (options.json) showJson(comparisonJson(comparison));
      else await show(comparisonLines(currentScreen(), comparison));
    });
}

async function ofTwo(a: string | undefined, b: string | undefined, options: CompareOptions): Promise<Comparison> {
  if (a === undefined || b === undefined) throw new UserError('compare needs two sessions, or a commit', USAGE);
  const scope = await openActivity(options);
  const [first, second] = [findSession(scope, a), findSession(scope, b)];
  if (first.id === second.id) throw new UserError(`'${a}' and '${b}' are the same session`, USAGE);
  return compareSessions(scope, [first], [second]);
}

async function around(revision: string, options: CompareOptions): Promise<Comparison> {
  if (options.limit === 0) throw new UserError('--limit 0 leaves nothing to compare', 'Give 1 or more.');
  const snapshot = await openCurrentProject(options, 'compare --around');
  const id = await resolveCommit(snapshot.repository, revision);
  const [scope, [commit]] = await Promise.all([
    openScope(snapshot, currentFolder()),
    readCommits(snapshot.repository, [id]),
  ]);
  return compareAround(scope, commit as Commit, options.limit);
}
