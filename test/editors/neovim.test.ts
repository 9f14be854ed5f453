import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { guardedShop } from '../lsp/editor.mjs';
import { lines } from '../support/world.mjs';
import { documentedSetUp, findProgram, pathWithServer } from './programs.mjs';

const DRIVER = fileURLToPath(new URL('neovim.lua', import.meta.url));

test('Neovim, set up as the docs say, shows hints and hovers that follow typing and commits', () => {
  const repo = guardedShop('keep snake_case *as is* for the empty cart');
  repo.append('cart.js', lines('// by hand'));
  const config = repo.world.folder('config');
  config.write('init.lua', documentedSetUp('lua')[0]);

  const args = ['--clean', '--headless', '-l', DRIVER, config.path('init.lua'), 'cart.js'];
  const env = { PATH: pathWithServer(repo.world) };
  const { status, stdout, stderr } = repo.spawn(findProgram('nvim'), args, { env });
  expect(status, stderr).toBe(0);
  const { opened, typed, committed, hover } = JSON.parse(stdout);
  const names = (hints) => hints.map((hint) => /^\d+ \w+/.exec(hint)[0]);
  expect(names(opened)).toEqual(['1 Ana', '2 Claude', '3 Ana', '5 You']);
  expect(names(typed)).toEqual(['1 You', '2 Ana', '3 Claude', '4 Ana', '6 You']);
  expect([opened.at(-1), committed.at(-1)]).toEqual(['5 You, 2 weeks ago', '6 You, just now']);
  expect(hover).toMatch(/Claude wrote this line.*keep snake_case \*as is\* for the empty cart.*Guard the total/s);
});
