import { type Command, Option } from 'commander';
import { pushJson, renderPush } from '../../render/setup/sharing.ts';
import { UserError } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import { runPushHook } from '../git-hooks.ts';
import { AUDIT_LOG, type OptionsOf } from '../options.ts';
import { currentScreen, show, showJson } from '../output.ts';

export function define(command: Command) {
  const hook = new Option(
    '--hook',
    'for a pre-push hook: publish once the push has succeeded, if it goes to the agreed remote, and never fail',
  );
  return command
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
    .addOption(new Option('--pushed').hideHelp())
    .addOption(new Option('--background <updates>').hideHelp())
    .addOption(AUDIT_LOG);
}

export async function run(
  name: string | undefined,
  url: string | undefined,
  options: OptionsOf<typeof define>,
): Promise<void> {
  if (options.hook) return runPushHook(name, url, options);
  if (url !== undefined)
    throw new UserError('push takes one remote and no branch', 'It covers all of your commits that the remote has.');
  const [dryRun, prompts] = [Boolean(options.dryRun), options.withPrompts ? 'add' : 'remove'] as const;
  const result = await ask('push', { remote: name, dryRun, prompts, retract: options.retract }, options);
  if (options.json) showJson(pushJson(result));
  else await show(renderPush(currentScreen(), result));
}
