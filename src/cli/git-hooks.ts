import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { count } from '../render/text.ts';
import { messageOf } from '../util/errors.ts';
import { ask } from './ask.ts';
import type { EvidenceOptions } from './options.ts';
import { warn } from './output.ts';

export interface PushHookOptions extends EvidenceOptions {
  withPrompts?: boolean;
  /** True when the call comes from the hook that runs after a push. */
  pushed?: boolean;
  /** Lines of the pre-push hook's input. They are given only to the background process that waits for the push. */
  background?: string;
}

/** Stops git from asking for a password, since the user does not expect a hook to reach a remote. */
export function forbidPasswordPrompts(): void {
  Object.assign(process.env, {
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS: 'false',
    SSH_ASKPASS_REQUIRE: 'force',
  });
}

/** Runs `push --hook`. A failure is only a warning, so that git's own push goes on. */
export async function runPushHook(
  remote: string | undefined,
  url: string | undefined,
  options: PushHookOptions,
): Promise<void> {
  try {
    const stage = options.pushed ? 'after' : options.background ? 'background' : 'before';
    const input = options.background ?? (stage === 'after' || process.stdin.isTTY ? '' : await text(process.stdin));
    const prompts = options.withPrompts ? 'add' : 'keep';
    const hasOptions = Boolean(options.withPrompts || options.auditLog?.length);
    const { postponed, awaited } = await ask('pushHook', { stage, remote, url, input, prompts, hasOptions }, options);
    if (awaited) startInBackground(awaited);
    if (postponed) warn(`${count(postponed, 'older commit')} left for the next push; \`cc-blame push\` does them all.`);
  } catch (error) {
    warn(`your evidence was not published: ${messageOf(error)}`);
  }
}

/**
 * Runs this same command again in a detached process. That process holds none of git's streams, or whoever reads them
 * would wait for it.
 */
function startInBackground(input: string): void {
  forbidPasswordPrompts();
  const [program = '', command = '', ...rest] = process.argv.slice(1);
  const options = { detached: true, stdio: 'ignore', windowsHide: true } as const;
  spawn(process.execPath, [program, command, `--background=${input}`, ...rest], options)
    .on('error', (error) => warn(`your evidence was not published: ${error.message}`))
    .unref();
}
