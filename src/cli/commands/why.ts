import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { renderTrace } from '../../render/trace.ts';
import { renderWhy, whyJson } from '../../render/why.ts';
import { UserError } from '../../util/errors.ts';
import { ask } from '../ask.ts';
import { addBlameOptions, type OptionsOf, toBlameSettings } from '../options.ts';
import { currentScreen, show, showJson, warnOfUnreadable } from '../output.ts';

export function define(command: Command) {
  const own = command
    .argument('<place...>', 'lines such as src/cart.js:12 or src/cart.js:12-20; - reads a stack trace from stdin')
    .option('--full', 'also show what does not fit on one screen')
    .option('--no-prompts', "leave out prompts, Claude's words, session titles and commands")
    .option('--json', 'print JSON');
  return addBlameOptions(own);
}

export async function run(places: string[], options: OptionsOf<typeof define>): Promise<void> {
  const readsTrace = places.includes('-');
  if (readsTrace && places.length > 1)
    throw new UserError(
      '- cannot be given together with other places',
      'Ask for the trace and for the places in turn.',
    );
  const asked = readsTrace ? { trace: await text(process.stdin) } : { places };
  const result = await ask('why', { ...toBlameSettings(options), ...asked }, options);
  warnOfUnreadable(result.evidence);
  if (options.json) return showJson(whyJson(result));
  const screen = currentScreen();
  const accounts = result.frames && !options.full ? [] : renderWhy(screen, result, options.full ?? false);
  const frames = result.frames ? renderTrace(screen, result, options.rev) : [];
  await show(accounts.length && frames.length ? [...frames, '', ...accounts] : [...frames, ...accounts]);
}
