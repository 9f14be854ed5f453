import { text } from 'node:stream/consumers';
import { Argument, type Command, Option } from 'commander';
import { pushJson, renderPush } from '../../render/setup/sharing.ts';
import { count } from '../../render/text.ts';
import { messageOf, UserError } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import { addEvidenceOptions, type EvidenceOptions } from '../options.ts';
import { currentScreen, show, showJson, warn } from '../output.ts';
import { isRehearsal, outgoingCommits } from '../pre-push.ts';

interface Options extends EvidenceOptions {
  withPrompts?: boolean;
  dryRun?: boolean;
  retract?: boolean;
  json?: boolean;
  hook?: boolean;
}

export function define(command: Command): void {
  const hook = new Option('--hook', 'for a pre-push hook: cover the commits being pushed too, and never fail');
  command
    .argument('[remote]', 'a remote or a URL (default: where `git push` goes)')
    .addArgument(new Argument('[url]', "with --hook: the remote's URL, as git passes it"))
    .addOption(
      new Option(
        '--with-prompts',
        "publish Claude's prompts too, redacted of secrets; a push without it takes them out again, unless cc-blame.sharePrompts is set",
      ).conflicts('retract'),
    )
    .option('--dry-run', 'show exactly what would be sent, and send nothing')
    .option('--retract', "remove this machine's evidence from the remote")
    .option('--json', 'print JSON')
    .addOption(hook.conflicts(['retract', 'dryRun', 'json']));
  addEvidenceOptions(command).action((name: string | undefined, url: string | undefined, options: Options) =>
    options.hook ? runInHook(name, url, options) : run(name, url, options),
  );
}

async function run(name: string | undefined, extra: string | undefined, options: Options): Promise<void> {
  if (extra !== undefined)
    throw new UserError('push takes one remote and no branch', 'It covers all of your commits that the remote has.');
  const [dryRun, prompts] = [Boolean(options.dryRun), options.withPrompts ? 'add' : 'remove'] as const;
  const result = await ask(options, (engine, folder) =>
    engine.push({ folder, remote: name, dryRun, prompts, retract: options.retract }),
  );
  if (options.json) showJson(pushJson(result));
  else await show(renderPush(currentScreen(), result));
}

async function runInHook(name: string | undefined, url: string | undefined, options: Options): Promise<void> {
  try {
    const outgoing = outgoingCommits(process.stdin.isTTY ? '' : await text(process.stdin));
    if (outgoing.length === 0 || isRehearsal()) return;
    const prompts = options.withPrompts ? 'add' : 'keep';
    const { postponed } = await ask(options, (engine, folder) =>
      engine.push({ folder, remote: name, url, dryRun: false, prompts, outgoing }),
    );
    if (postponed) warn(`${count(postponed, 'older commit')} left for the next push; \`cc-blame push\` does them all.`);
  } catch (error) {
    warn(`your evidence was not published: ${messageOf(error)}`);
  }
}
