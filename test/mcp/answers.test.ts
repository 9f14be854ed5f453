import { expect, test } from 'vitest';
import { guardedShop } from '../lsp/editor.mjs';
import { lines, World } from '../support/world.mjs';
import { connect } from './client.mjs';

test('blame and history name the user, and history leaves out edits that left nothing', async () => {
  const repo = guardedShop();
  repo.commit();
  repo.claude('try a flag').edit('cart.js', 'export', 'const discardedFlag = readFlag();\nexport');
  repo.git('checkout', '--', 'cart.js');
  repo.append('cart.js', lines('// typed by hand'));
  const { call } = await connect(repo);
  const [blame, history] = [await call('blame', { path: 'cart.js' }), await call('history', { path: 'cart.js' })];
  expect(blame).toMatch(/^Dev, last on/m);
  expect(blame + history).not.toMatch(/\byou(rs)?\b|`cc-blame/i);
  expect(history).toMatch(/Left out: 1 edit .*\n> cart\.js · 2 edits by Claude/);
  expect(history).not.toContain('try a flag');
});

test('search takes words in any order, and names the files and commits that followed', async () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  repo
    .claude('round the total to five cents')
    .write('round.js', lines('export const step = 5;'))
    .write('.env', 'A=1\n');
  const commit = repo.commit('Round totals');
  const { call } = await connect(repo);
  expect(await call('search', { text: 'cents ROUND' })).toContain(
    `> Then it wrote: round.js\n> Next commit to those files: ${commit.slice(0, 7)} Round totals`,
  );
  expect(await call('search', { text: 'cents francs' })).toMatch(/^No recorded/);
});
