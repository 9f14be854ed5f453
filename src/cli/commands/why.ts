import type { Command } from 'commander';
import { renderWhy, whyJson } from '../../render/why.ts';
import { UserError } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import {
  addBlameOptions,
  addEvidenceOptions,
  type BlameFlags,
  blameSettings,
  type EvidenceOptions,
} from '../options.ts';
import { currentScreen, show, showJson, warnOfUnreadable } from '../output.ts';

interface Options extends EvidenceOptions, BlameFlags {
  json?: boolean;
  prompts: boolean;
}

export function define(command: Command): void {
  command
    .argument('<file:line>', 'a line or a range of lines, such as src/cart.js:12 or src/cart.js:12-20')
    .option('--no-prompts', "leave out prompts, Claude's words, session titles and commands")
    .option('--json', 'print JSON');
  addEvidenceOptions(addBlameOptions(command)).action(run);
}

export async function run(location: string, options: Options): Promise<void> {
  const [, path, first, last = first] = /^(.+):(\d+)(?:[-,](\d+))?:?$/s.exec(location) ?? [];
  const [start, end] = [Number(first), Number(last)];
  if (!path || start < 1 || end < start)
    throw new UserError(`'${location}' does not name a line`, 'Write it as FILE:12 or FILE:12-20, counting from 1.');
  const why = await ask(options, (engine, folder) =>
    engine.why({ ...blameSettings(folder, options), path, start, end }),
  );
  warnOfUnreadable(why.evidence);
  if (options.json) showJson(whyJson(why));
  else await show(renderWhy(currentScreen(), why, why.root));
}
