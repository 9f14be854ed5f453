import type { Command } from 'commander';
import type { Amount, Selection } from '../../engine/index.ts';
import { renderForgetting, renderForgotten } from '../../render/setup/forget.ts';
import { UserError } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import { askConsent, DRY_RUN, YES } from '../consent.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { currentScreen, showWithoutPager } from '../output.ts';

export function define(command: Command) {
  return command
    .option('--session <id>', 'one session, by the start of its id, or "last"')
    .option('--repo [folder]', 'all that was done in the repository at the folder, or else in this one')
    .option('--before <date>', 'all that happened before a date, such as 2026-12-25')
    .addOption(AUDIT_LOG)
    .addOption(YES)
    .addOption(DRY_RUN);
}

export async function run(options: OptionsOf<typeof define>): Promise<void> {
  const { session, repo, before } = options;
  if ([session, repo, before].filter((value) => value !== undefined).length !== 1) {
    throw new UserError('say what to forget', 'Give exactly one of --session, --repo and --before.');
  }
  const what = session !== undefined ? { session } : before !== undefined ? { before } : { repository: repo ?? true };
  const screen = currentScreen();
  const confirm = async ({ selection, amount }: { selection: Selection; amount: Amount }): Promise<boolean> => {
    showWithoutPager(renderForgetting(screen, selection, amount));
    return amount.events + amount.setAside.length > 0 && askConsent(options);
  };
  const forgotten = await ask('forget', { what, confirm }, options);
  if (forgotten) showWithoutPager(renderForgotten(screen, forgotten));
}
