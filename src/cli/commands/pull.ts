import type { Command } from 'commander';
import { findUser } from '../../git/identity.ts';
import { findRemote } from '../../git/remotes.ts';
import { findRepository, readConfig } from '../../git/repository.ts';
import { pullJson, renderPull } from '../../render/sharing.ts';
import { pull } from '../../sharing/pull.ts';
import { UserError } from '../../util/errors.ts';
import { currentFolder } from '../context.ts';
import { currentScreen, show, showJson } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[remote]', 'a remote or a URL (default: where `git pull` fetches from)')
    .option('--json', 'print JSON')
    .action(run);
}

async function run(name: string | undefined, options: { json?: boolean }): Promise<void> {
  const folder = currentFolder();
  const [repository, config] = await Promise.all([findRepository(folder), readConfig(folder)]);
  if (!repository) throw new UserError(`${folder} is not in a git repository`, 'Run `cc-blame pull` inside one.');
  const [remote, [user]] = await Promise.all([
    findRemote(repository, config, name, 'pull'),
    findUser(repository, config),
  ]);
  const result = await pull(repository, remote, user);
  if (options.json) showJson(pullJson(result));
  else await show(renderPull(currentScreen(), result));
}
