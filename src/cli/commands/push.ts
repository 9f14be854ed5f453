import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { type Command, Option } from 'commander';
import { pushJson, renderPush } from '../../render/setup/sharing.ts';
import { messageOf, UserError } from '../../util/errors.ts';
import { count } from '../../util/numbers.ts';
import { ask } from '../ask.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson, warn } from '../output.ts';
import { forbidPasswordPrompts } from '../password-prompts.ts';

type Options = OptionsOf<typeof define>;

export function define(command: Command) {
  const hook = new Option(
    '--hook',
    'for a pre-push hook: publish once the push has succeeded, if it goes to the agreed remote, and never fail',
  );
  return (
    command
      .argument(
        '[remote]',
        'a remote or a URL (default: the one agreed with `init --share`, or else where `git push` goes)',
      )
      .argument('[url]', "with --hook: the remote's URL, as git passes it")
      .addOption(
        new Option(
          '--with-prompts',
          "publish Claude's prompts too, redacted of secrets; a push without it takes them out again, unless cc-blame.sharePrompts is set",
        ).conflicts('retract'),
      )
      .option('--dry-run', 'show exactly what would be sent, and send nothing')
      .option('--retract', "remove this machine's evidence from the remote")
      .option('--json', 'print JSON')
      .addOption(hook.conflicts(['retract', 'dryRun', 'json']))
      // The hook that runs after a push passes `--pushed`. `--background` hands the pre-push hook's input to a detached
      // run.
      .addOption(new Option('--pushed').hideHelp())
      .addOption(new Option('--background <updates>').hideHelp())
      .addOption(AUDIT_LOG)
  );
}

export async function run(name: string | undefined, url: string | undefined, options: Options): Promise<void> {
  if (options.hook) return runPushHook(name, url, options);
  if (url !== undefined)
    throw new UserError('push takes one remote and no branch', 'It covers all of your commits that the remote has.');
  const [dryRun, prompts] = [Boolean(options.dryRun), options.withPrompts ? 'add' : 'remove'] as const;
  const result = await ask('push', { remote: name, dryRun, prompts, retract: options.retract }, options);
  if (options.json) showJson(pushJson(result));
  else await show(renderPush(currentScreen(), result));
}

/** Runs `push --hook`. A failure is only a warning, so that git's own push goes on. */
async function runPushHook(remote: string | undefined, url: string | undefined, options: Options): Promise<void> {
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
 * Runs the same command again in a detached process. The process inherits none of git's streams, because a program that
 * reads git's output would otherwise wait for the process to end.
 */
function startInBackground(input: string): void {
  forbidPasswordPrompts();
  const [program = '', command = '', ...rest] = process.argv.slice(1);
  const options = { detached: true, stdio: 'ignore', windowsHide: true } as const;
  spawn(process.execPath, [program, command, `--background=${input}`, ...rest], options)
    .on('error', (error) => warn(`your evidence was not published: ${error.message}`))
    .unref();
}
