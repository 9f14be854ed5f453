import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { count } from '../render/text.ts';
import { messageOf } from '../util/errors.ts';
import { ask } from './ask.ts';
import type { EvidenceOptions } from './options.ts';
import { warn } from './output.ts';

export interface PushHookOptions extends EvidenceOptions {
  withPrompts?: boolean;
  /** Set by the hook that runs after a push. */
  pushed?: boolean;
  /** Set in the process that waits for a push: lines of the pre-push hook's input. */
  background?: string;
}

/** Where the user is not expecting git to reach a remote, a request for a password would come from nowhere. */
export function forbidPasswordPrompts(): void {
  Object.assign(process.env, {
    GIT_TERMINAL_PROMPT: '0',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS: 'false',
    SSH_ASKPASS_REQUIRE: 'force',
  });
}

/** `push --hook`. It never fails, so that git's own push does not. */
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
    const { postponed, awaited } = await ask(options, (engine, folder) =>
      engine.pushHook({ folder, stage, remote, url, input, prompts, hasOptions }),
    );
    if (awaited) startInBackground(awaited);
    if (postponed) warn(`${count(postponed, 'older commit')} left for the next push; \`cc-blame push\` does them all.`);
  } catch (error) {
    warn(`your evidence was not published: ${messageOf(error)}`);
  }
}

/** Runs this same command again. It holds none of git's streams, or whoever reads those would wait for it. */
function startInBackground(input: string): void {
  forbidPasswordPrompts();
  const [program = '', command = '', ...rest] = process.argv.slice(1);
  const options = { detached: true, stdio: 'ignore', windowsHide: true } as const;
  spawn(process.execPath, [program, command, `--background=${input}`, ...rest], options)
    .on('error', (error) => warn(`your evidence was not published: ${error.message}`))
    .unref();
}
