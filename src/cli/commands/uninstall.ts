import type { Command } from 'commander';
import type { SetupPlan } from '../../engine/index.ts';
import { renderPlan } from '../../render/setup/plan.ts';
import { shortPath } from '../../render/text.ts';
import { ask } from '../ask.ts';
import { askConsent, DRY_RUN, YES } from '../consent.ts';
import type { OptionsOf } from '../options.ts';
import { currentScreen, showWithoutPager } from '../output.ts';

export function define(command: Command) {
  return command.option('--project', 'remove only what serves this repository').addOption(YES).addOption(DRY_RUN);
}

export async function run(options: OptionsOf<typeof define>): Promise<void> {
  const screen = currentScreen();
  const confirm = async (plan: SetupPlan): Promise<boolean> => {
    showWithoutPager(renderPlan(screen, plan, 'There is nothing to remove.'));
    return plan.actions.length > 0 && askConsent(options);
  };
  const project = Boolean(options.project);
  const done = await ask('uninstall', { project, confirm });
  if (done)
    showWithoutPager([
      '',
      `Done. The evidence stays in ${shortPath(screen, done.store)}; \`cc-blame forget\` removes it.`,
    ]);
}
