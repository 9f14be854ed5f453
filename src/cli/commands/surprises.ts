import type { Command } from 'commander';
import { renderCoverage } from '../../render/activity/coverage.ts';
import { renderSurprises, surprisesJson } from '../../render/activity/surprises.ts';
import { parseLimit, parseSince } from '../activity-options.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson } from '../output.ts';

const TERMINAL_LIMIT = 8;
const HELP = `
To list paths of your own as unexpected:
  git config --add cc-blame.unexpected 'migrations/**'`;

export function define(command: Command) {
  return command
    .addOption(AUDIT_LOG)
    .option('--all', 'every session on this machine, not only those of this repository')
    .option('--new', 'only those that you have not seen yet')
    .option('--since <when>', 'only files written since: 2026-03-04, "2 hours ago", yesterday', parseSince)
    .option(
      '-n, --limit <count>',
      `files shown of a long group, or "all" (on a terminal: ${TERMINAL_LIMIT})`,
      parseLimit,
    )
    .option('--no-mark', 'do not mark them as seen')
    .option('--json', 'print JSON, with every file')
    .addHelpText('after', HELP);
}

export async function run(options: OptionsOf<typeof define>): Promise<void> {
  const { all, since, new: onlyNew = false, mark: markSeen } = options;
  const found = await ask('surprises', { all, since, onlyNew, markSeen }, options);
  if (options.json) return showJson(surprisesJson(found));
  const screen = currentScreen();
  const limit = options.limit ?? (screen.terminal ? TERMINAL_LIMIT : Number.POSITIVE_INFINITY);
  return show([...renderSurprises(screen, found, onlyNew, limit), '', ...renderCoverage(screen, found.coverage)]);
}
