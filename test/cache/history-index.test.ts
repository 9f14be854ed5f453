// The index of history grows with each question, and has to say what a fresh walk would.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { DAY, lines, World } from '../support/world.mjs';

const START = 'export const items = [];';
const TOTAL = 'export const total = (items) => items.reduce(addPrice, 0);';
const REFUND = 'export const refund = (order) => ledger.credit(order.amount);';

/** Claude's line is committed. Typed again later, it is the user's only if this commit is known to be an ancestor. */
function withClaudesLine(world = new World()) {
  const repo = world.repository({ 'cart.js': lines(START), 'tax.js': lines(START) });
  repo.claude().write('cart.js', lines(START, TOTAL));
  repo.commit('Add a total');
  return repo;
}

function retype(repo) {
  repo.write('cart.js', lines(START));
  repo.commit('Drop the total');
  repo.write('cart.js', lines(START, TOTAL));
  repo.commit('Bring it back');
}

test('a branch that forked before the indexed period is followed to its start', () => {
  const world = new World({ start: Date.now() - 400 * DAY });
  const repo = withClaudesLine(world);
  repo.git('branch', 'old');
  world.tick(300 * DAY);
  repo.claude().write('tax.js', lines(START, REFUND));
  repo.commit('Add refunds');
  expect(repo.owners('tax.js')).toEqual(['Dev', 'claude']);
  repo.git('switch', '-q', 'old');
  retype(repo);
  expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev']);
});

test('the commits that a merge brings in are added, although they are older than the indexed ones', () => {
  const repo = new World().repository({ 'cart.js': lines(START), 'tax.js': lines(START) });
  repo.git('switch', '-q', '-c', 'side');
  repo.claude().write('cart.js', lines(START, TOTAL));
  repo.commit('Add a total');
  retype(repo);
  repo.git('switch', '-q', 'main');
  repo.claude().write('tax.js', lines(START, REFUND));
  repo.commit('Add refunds');
  expect(repo.json('.').files).toHaveLength(2);
  repo.git('merge', '-q', '--no-edit', 'side');
  expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev']);
  const answer = repo.json('history', 'cart.js');
  fs.rmSync(`${repo.world.storeFolder}/cache.db`);
  expect(repo.json('history', 'cart.js')).toEqual(answer);
});
