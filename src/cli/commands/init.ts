import type { Command } from 'commander';
import type { SetupPlan } from '../../engine/index.ts';
import { renderPlan } from '../../render/setup/plan.ts';
import { ask } from '../ask.ts';
import { askConsent, DRY_RUN, YES } from '../consent.ts';
import type { OptionsOf } from '../options.ts';
import { currentScreen, showWithoutPager } from '../output.ts';

export function define(command: Command) {
  return command
    .option('--project', 'record in this repository only, through .claude/settings.local.json')
    .option(
      '--share [remote]',
      "also publish your evidence after each git push to this remote (default: where `git push` goes), and fetch your team's with each git pull",
    )
    .addOption(YES)
    .addOption(DRY_RUN);
}

export async function run(options: OptionsOf<typeof define>): Promise<void> {
  const confirm = async (plan: SetupPlan): Promise<boolean> => {
    showWithoutPager(renderPlan(currentScreen(), plan, 'There is nothing to change.'));
    return plan.actions.length ? askConsent(options) : !options.dryRun;
  };
  const choices = { project: Boolean(options.project), share: options.share ?? false };
  const hasChanged = await ask('init', { ...choices, confirm });
  if (hasChanged)
    showWithoutPager([
      '',
      'Done. Restart any open Claude Code session, so that it is recorded.',
      '`cc-blame doctor` checks the set-up, and `cc-blame uninstall` undoes it.',
    ]);
}
