import type { Command } from 'commander';
import { pullJson, renderPull } from '../../render/sharing.ts';
import { ask } from '../ask.ts';
import { currentScreen, show, showJson } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[remote]', 'a remote or a URL (default: where `git pull` fetches from)')
    .option('--json', 'print JSON')
    .action(run);
}

async function run(remote: string | undefined, options: { json?: boolean }): Promise<void> {
  const result = await ask({}, (engine, folder) => engine.pull({ folder, remote }));
  if (options.json) showJson(pullJson(result));
  else await show(renderPull(currentScreen(), result));
}
