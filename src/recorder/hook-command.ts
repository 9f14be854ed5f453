import type { Fields } from '../sources/json.ts';

/** How Claude Code runs a hook: `command` in a shell, or with `args` as a program. */
export interface HookCommand {
  command: string;
  args?: string[];
}

/**
 * This mark ends the recorder's command. It tells the recorder from other hooks, wherever cc-blame was installed at the
 * time.
 */
export const RECORDER_MARK = '# cc-blame';

export function isRecorder(handler: Fields): handler is Fields & HookCommand {
  const { command, args } = handler;
  const last = Array.isArray(args) ? args.at(-1) : command;
  return typeof command === 'string' && typeof last === 'string' && last.endsWith(RECORDER_MARK);
}

/**
 * Returns the paths in a command that `init` wrote. `findsNode` says that the command uses the Node on the PATH once
 * its own is gone.
 */
export function parseHookCommand({ command, args }: HookCommand): {
  node?: string;
  recorder?: string;
  state?: string;
  findsNode: boolean;
} {
  const [node, recorder, state] = args ? [command, ...args.slice(0, -1)] : findQuotedWords(command);
  return { node, recorder, state, findsNode: command.includes('|| node=node') };
}

/** Returns the words in single quotes, which is how cc-blame writes paths for the shell. */
export function findQuotedWords(text: string): string[] {
  return (text.match(/(?:'[^']*'|\\')+/g) ?? []).map((word) => word.slice(1, -1).replaceAll("'\\''", "'"));
}
