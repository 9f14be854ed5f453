import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { UserError } from '../util/errors.ts';
import { showWithoutPager } from './output.ts';

export interface ConsentOptions {
  yes?: boolean;
  dryRun?: boolean;
}

export function addConsentOptions(command: Command): Command {
  return command.option('-y, --yes', 'go ahead without asking').option('-n, --dry-run', 'only show what would change');
}

/** Returns whether to go ahead with the changes just shown. It asks the user, unless `--yes` or `--dry-run` decides. */
export async function askConsent({ yes, dryRun }: ConsentOptions): Promise<boolean> {
  if (!dryRun && !yes && !process.stdin.isTTY) {
    throw new UserError('there is no terminal to ask on, so nothing was changed', 'Add --yes to go ahead.');
  }
  const agreed = !dryRun && (yes || /^y(?:es)?$/i.test((await readAnswer('\nGo ahead? [y/N] ')).trim()));
  if (!agreed) showWithoutPager(['', 'Nothing was changed.']);
  return agreed;
}

function readAnswer(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.on('close', () => resolve(''));
    terminal.question(question, (answer) => {
      resolve(answer);
      terminal.close();
    });
  });
}
