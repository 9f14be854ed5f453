import type { Command } from 'commander';

export function define(command: Command): void {
  command.description('Who wrote each line: Claude Code (which session, which prompt) or a person.');
}
