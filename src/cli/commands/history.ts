import type { Command } from 'commander';
import { renderFooter } from '../../render/coverage.ts';
import { historyJson, renderHistory } from '../../render/history.ts';
import { UserError } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson } from '../output.ts';

export function define(command: Command) {
  return command
    .argument('<path>', 'a file, which may be deleted, ignored or outside any repository; with --grep, also a folder')
    .option('--grep <text>', 'only who added and who removed this text, taken literally')
    .option('--rev <rev>', 'the history behind this commit')
    .option('--json', 'print JSON')
    .addOption(AUDIT_LOG);
}

export async function run(path: string, options: OptionsOf<typeof define>): Promise<void> {
  if (options.grep?.trim() === '')
    throw new UserError('--grep was given no text', 'Give it a piece of the line that you are looking for.');
  const { history, evidence } = await ask('history', { path, revision: options.rev, search: options.grep }, options);
  if (options.json) return showJson(historyJson(history));
  const screen = currentScreen();
  const verdicts = history.entries.flatMap((entry) =>
    entry.type === 'edit' ? [] : [entry.verdict, ...[...entry.added, ...entry.removed].map((line) => line.verdict)],
  );
  await show([...renderHistory(screen, history), ...renderFooter(screen, evidence, verdicts)]);
}
