import { type Command, Option } from 'commander';
import { renderPull } from '../../render/setup/sharing.ts';
import { messageOf } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import type { OptionsOf } from '../options.ts';
import { showResult, warn } from '../output.ts';
import { forbidPasswordPrompts } from '../password-prompts.ts';

export function define(command: Command) {
  return command
    .argument('[remote]', 'a remote or a URL (default: where `git pull` fetches from)')
    .option('--json', 'print JSON')
    .addOption(
      new Option(
        '--hook',
        'for a post-merge hook: only if git has fetched since, print nothing, and never fail',
      ).conflicts('json'),
    );
}

export async function run(remote: string | undefined, options: OptionsOf<typeof define>): Promise<void> {
  if (options.hook) return runInHook(remote);
  await showResult(options, await ask('pull', { remote }), renderPull);
}

/** Runs `pull --hook`. It sets no time limit, because the launcher script that the hook calls enforces one. */
async function runInHook(remote: string | undefined): Promise<void> {
  forbidPasswordPrompts();
  await ask('refresh', { remote }).catch((error) =>
    warn(`your team’s evidence was not refreshed (${messageOf(error)}); run \`cc-blame pull\`.`),
  );
}
