import type { Command } from 'commander';
import type { SetupPlan } from '../../engine/index.ts';
import { renderPlan } from '../../render/setup/plan.ts';
import { shortPath } from '../../render/text.ts';
import { ask } from '../ask.ts';
import { addConsentOptions, askConsent, type ConsentOptions } from '../consent.ts';
import { currentScreen, showWithoutPager } from '../output.ts';

interface Options extends ConsentOptions {
  project?: boolean;
}

export function define(command: Command): void {
  command.option('--project', 'remove only what serves this repository');
  addConsentOptions(command).action(uninstall);
}

async function uninstall(options: Options): Promise<void> {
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
