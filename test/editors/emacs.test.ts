import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { guardedShop } from '../lsp/editor.mjs';
import { documentedSetUp, lookFor, pathWithServer } from './programs.mjs';

const DRIVER = fileURLToPath(new URL('emacs.el', import.meta.url));
// It takes 1 GB to install, so it is not asked of everyone.
const emacs = lookFor('emacs');

test.skipIf(!emacs)('Emacs, set up as the docs say, shows hints that follow typing, and a hover in plain text', () => {
  const repo = guardedShop('keep snake_case *as is* for the empty cart');
  const config = repo.world.folder('config');
  config.write('init.el', documentedSetUp('elisp')[0]);

  const args = ['-Q', '--batch', '-l', config.path('init.el'), 'cart.js', '-l', DRIVER];
  const { status, stdout, stderr } = repo.spawn(emacs, args, { env: { PATH: pathWithServer(repo.world) } });
  expect(status, stderr).toBe(0);
  const { opened, typed, hover } = JSON.parse(stdout);
  const names = (hints) => hints.match(/^\d+ \w+/gm).sort();
  expect(names(opened)).toEqual(['1 Ana', '2 Claude', '3 Ana']);
  expect(names(typed)).toEqual(['1 You', '2 Ana', '3 Claude', '4 Ana']);
  expect(hover).toMatch(/^Claude wrote this line.*keep snake_case \*as is\* for the empty cart/s);
});
