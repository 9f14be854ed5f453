import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import type { Step } from '../setup/plan.ts';
import { messageOf, UserError } from '../util/errors.ts';

export interface ConsentOptions {
  yes?: boolean;
  dryRun?: boolean;
}

export function addConsentOptions(command: Command): Command {
  return command.option('-y, --yes', 'go ahead without asking').option('-n, --dry-run', 'only show what would change');
}

/** Prints lines at once. A pager would hide them from the question that follows. */
export function say(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}

/** Whether to go ahead with what has just been shown. */
export async function consents({ yes, dryRun }: ConsentOptions): Promise<boolean> {
  if (!dryRun && !yes && !process.stdin.isTTY) {
    throw new UserError('there is no terminal to ask on, so nothing was changed', 'Add --yes to go ahead.');
  }
  const agreed = !dryRun && (yes || /^y(?:es)?$/i.test((await ask('\nGo ahead? [y/N] ')).trim()));
  if (!agreed) say(['', 'Nothing was changed.']);
  return agreed;
}

export async function applySteps(steps: Step[]): Promise<void> {
  for (const { file, apply } of steps) {
    try {
      await apply();
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      throw new UserError(`could not change ${file}: ${messageOf(error)}`, 'Fix that, then run the command again.');
    }
  }
}

function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    terminal.on('close', () => resolve(''));
    terminal.question(question, (answer) => {
      resolve(answer);
      terminal.close();
    });
  });
}
