import type { Command } from 'commander';
import type { Amount, Selection } from '../../engine/index.ts';
import { renderForgetting, renderForgotten } from '../../render/setup/forget.ts';
import { UserError } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import { addConsentOptions, askConsent, type ConsentOptions } from '../consent.ts';
import { addEvidenceOptions, type EvidenceOptions } from '../options.ts';
import { currentScreen, showWithoutPager } from '../output.ts';

interface Options extends ConsentOptions, EvidenceOptions {
  session?: string;
  repo?: string | true;
  before?: string;
}

export function define(command: Command): void {
  command
    .option('--session <id>', 'one session, by the start of its id, or "last"')
    .option('--repo [folder]', 'all that was done in the repository at the folder, or else in this one')
    .option('--before <date>', 'all that happened before a date, such as 2026-12-25');
  addConsentOptions(addEvidenceOptions(command)).action(run);
}

async function run(options: Options): Promise<void> {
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
