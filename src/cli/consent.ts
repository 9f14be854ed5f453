import { createInterface } from 'node:readline';
import { Option } from 'commander';
import { UserError } from '../util/errors.ts';
import { showWithoutPager } from './output.ts';

export const YES = new Option('-y, --yes', 'go ahead without asking');
export const DRY_RUN = new Option('-n, --dry-run', 'only show what would change');

/** Returns whether to go ahead with the changes just shown. It asks the user, unless `--yes` or `--dry-run` decides. */
export async function askConsent({ yes, dryRun }: { yes?: boolean; dryRun?: boolean }): Promise<boolean> {
  if (!dryRun && !yes && !process.stdin.isTTY) {
    throw new UserError('there is no terminal to ask on, so nothing was changed', 'Add --yes to go ahead.');
  }
  const agreed = !dryRun && (yes || /^y(?:es)?$/i.test((await readAnswer('\nGo ahead? [y/N] ')).trim()));
  if (!agreed) showWithoutPager(['', 'Nothing was changed.']);
  return agreed;
}

/** Returns the line that the user types, or an empty one if the input ends first. */
async function readAnswer(prompt: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt });
  terminal.prompt();
  const { value = '' } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  return value;
}
