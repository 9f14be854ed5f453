// The server has the store open for as long as the editor runs.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { HookedSession } from '../support/hooks.mjs';
import { onWindows } from '../support/platform.mjs';
import { lines, World } from '../support/world.mjs';
import { editorIn, guardedShop, soon } from './editor.mjs';

test.runIf(process.platform === 'linux')('its lock on the store outlasts the second thread’s opening it', async () => {
  const repo = guardedShop();
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  expect(await editor.hover('cart.js', 1)).toContain('handle the empty cart');
  const { ino } = fs.statSync(`${repo.world.storeFolder}/store.db`);
  expect(fs.readFileSync('/proc/locks', 'utf8')).toMatch(new RegExp(` ${editor.process.pid} \\S+:${ino} `));
});

// Windows lets nobody delete or replace a file that is open.
test.skipIf(onWindows).each([
  ['its folder is deleted', (folder) => fs.rmSync(folder, { recursive: true, maxRetries: 5 })],
  ['the database alone is deleted', (folder) => fs.rmSync(`${folder}/store.db`)],
  ['a backup takes its place', (folder) => fs.renameSync(`${folder}/../backup.db`, `${folder}/store.db`)],
])('what it archives goes into the new store after %s', async (_, replace) => {
  const repo = new World({ start: null }).repository({ 'cart.js': lines('export const items = [];') });
  const { home, storeFolder } = repo.world;
  repo.text('archive');
  fs.copyFileSync(`${storeFolder}/store.db`, `${home}/backup.db`);
  const claude = new HookedSession(repo);
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  await editor.hover('cart.js', 0);

  replace(storeFolder);
  claude.prompt('Add the tax').write('tax.js', lines('export const taxOn = (price) => price / 5;'));
  await editor.open('tax.js');
  await soon(() => editor.hover('tax.js', 0)).toContain('Add the tax');
  await soon(() => fs.readdirSync(`${storeFolder}/spool`)).toEqual([]);
  expect(repo.owners('tax.js')).toEqual(['claude']);
  expect(repo.ask('archive').stderr).toBe('');
});
