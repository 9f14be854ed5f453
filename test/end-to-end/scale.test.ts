// A machine with many projects and clones. Work is counted, not timed.

import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openDatabase } from '../../src/store/database.ts';
import { onWindows } from '../support/platform.mjs';
import { watchedGit } from '../support/slow-git.mjs';
import { cachedResults } from '../support/store.mjs';
import { DAY, lines, World } from '../support/world.mjs';

const ITEMS = 'export const itemsOf = (basket) => basket.entries.filter(isInStock);';
const TOTAL = 'export const total = (items) => items.reduce(addPrice, 0);';
const about = (topic) => lines(`# All about ${topic}`, `This project gathers whatever is known of ${topic} today.`);

/** The shop, beside projects in which Claude wrote a README.md, a day apart. */
function shopBeside(projects, { areDeleted = true } = {}) {
  const world = new World();
  const shop = world.repository({ 'README.md': lines('# The shop sells parcels') });
  for (let index = 0; index < projects; index++) {
    const other = areDeleted ? world.folder(`other${index}`) : world.repository({ id: `${index}` }, `other${index}`);
    other.claude().write('README.md', about(`subject${index}`));
    if (areDeleted) fs.rmSync(other.root, { recursive: true });
    world.tick(DAY);
  }
  return shop;
}

function gitCallsOf(repo, ...args) {
  const git = watchedGit(repo.world);
  const { PATH } = repo.world.env;
  Object.assign(repo.world.env, git.env);
  repo.text(...args);
  repo.world.env.PATH = PATH;
  return git.calls().length;
}

/** Each comparison of a folder saves its outcome anew. */
function comparisons({ world }) {
  const database = openDatabase(`${world.storeFolder}/cache.db`);
  const rows = database.prepare("SELECT key, last_used FROM entries WHERE value LIKE '{_relation%' ORDER BY key").all();
  database.close();
  return rows.map(({ key, last_used }) => `${key} ${last_used}`);
}

test.skipIf(onWindows)('one walk of the history serves any number of deleted projects', () => {
  expect(gitCallsOf(shopBeside(12), 'README.md')).toBe(gitCallsOf(shopBeside(1), 'README.md'));
});

test.skipIf(onWindows).for([
  ['deleted', true],
  ['on disk', false],
])('unrelated projects that are %s are not compared again after a commit', ([, areDeleted]) => {
  const calls = [1, 5].map((projects) => {
    const shop = shopBeside(projects, { areDeleted });
    shop.text('README.md');
    const compared = comparisons(shop);
    expect(compared).toHaveLength(projects);
    shop.append('README.md', lines('Delivery takes three working days.'));
    shop.commit();
    shop.append('README.md', lines('Returns are free of charge.'));
    shop.git('add', '-A');
    const counts = [gitCallsOf(shop, 'report', '--hook'), gitCallsOf(shop, 'README.md')];
    expect(comparisons(shop)).toEqual(compared);
    return counts;
  });
  expect(calls[1]).toEqual(calls[0]);
});

describe('a session of the project that was in this folder before', () => {
  function shopAfterBlog() {
    const world = new World();
    const blog = world.repository(undefined, 'scratch');
    const session = blog.claude().write('README.md', about('travel'));
    for (const name of ['trains', 'ferries']) session.write(`${name}.md`, about(name));
    fs.rmSync(blog.root, { recursive: true });
    const shop = world.repository({ 'README.md': lines('# The shop sells parcels') }, 'scratch');
    expect(shop.owners('README.md')).toEqual(['Dev']);
    return shop;
  }

  test.skipIf(onWindows)('costs no git process when a file is saved', () => {
    const calls = [shopAfterBlog(), shopBeside(0)].map((shop) => {
      shop.text('README.md');
      shop.append('README.md', lines('Returns are free of charge.'));
      return gitCallsOf(shop, 'README.md');
    });
    expect(calls[0]).toBe(calls[1]);
  });

  test('counts once its text arrives', () => {
    const shop = shopAfterBlog();
    shop.write('README.md', about('travel'));
    expect(shop.owners('README.md')).toEqual(['claude', 'claude']);
  });
});

test('a folder that seemed unrelated counts once its text arrives', () => {
  const shop = shopBeside(3);
  expect(shop.owners('README.md')).toEqual(['Dev']);
  shop.write('README.md', about('subject1'));
  shop.commit();
  expect(shop.owners('README.md')).toEqual(['claude', 'claude']);
});

test('or once the rest of its files do', () => {
  const world = new World();
  const shop = world.repository({ 'cart.js': lines(ITEMS) });
  const session = world.folder('gone').claude().write('README.md', about('parcels'));
  const names = [...'abcdef'].map((name) => `${name}.md`);
  for (const name of names) session.write(name, about(`chapter_${name}`));
  fs.rmSync(`${world.home}/gone`, { recursive: true });
  shop.write('README.md', about('parcels'));
  expect(shop.owners('README.md')).toEqual(['Dev', 'Dev']);
  for (const name of names) shop.write(name, about(`chapter_${name}`));
  expect(shop.owners('README.md')).toEqual(['claude', 'claude']);
});

test('or once a later edit there matches', () => {
  const shop = shopBeside(1);
  const later = shop.world.folder('other0').claude().write('README.md', about('parcels'));
  fs.rmSync(`${shop.world.home}/other0`, { recursive: true });
  shop.write('README.md', about('parcels'));
  fs.renameSync(later.transcript, `${later.transcript}.away`);
  expect(shop.owners('README.md')).toEqual(['Dev', 'Dev']);
  fs.renameSync(`${later.transcript}.away`, later.transcript);
  expect(shop.owners('README.md')).toEqual(['claude', 'claude']);
});

test('deleted clones leave no notes in the store, and the others keep theirs', () => {
  const world = new World();
  const shop = world.repository({ 'cart.js': lines(ITEMS) });
  shop.claude().edit('cart.js', ITEMS, `${ITEMS}\n${TOTAL}`);
  shop.commit();
  const kept = world.clone(shop, 'kept');
  kept.text('cart.js');
  const notes = ['first/shop', 'again/shop', 'again/shop', 'final/shop'].map((name) => {
    const clone = world.clone(shop, name);
    expect(clone.owners('cart.js')).toEqual(['Dev', 'claude']);
    fs.rmSync(clone.path('..'), { recursive: true });
    const database = openDatabase(`${world.storeFolder}/store.db`);
    const keys = database
      .prepare('SELECT key FROM notes')
      .all()
      .map(({ key }) => key);
    database.close();
    expect(keys.join()).toContain(kept.root);
    return [keys.length, cachedResults(world, 'change').length];
  });
  expect(notes).toEqual(Array(4).fill(notes[0]));
});

test('among many files, each is last touched by the commit that git names for it alone', () => {
  const names = Array.from({ length: 30 }, (_, index) => `file${index}.js`);
  const repo = new World().repository(Object.fromEntries(names.map((name) => [name, lines(`// ${name}`)])));
  repo.git('branch', 'dropped');
  repo.append(names[0], lines(ITEMS));
  repo.append(names[1], lines(ITEMS));
  repo.commit('Add the items');
  repo.write(names[1], lines(`// ${names[1]}`));
  repo.commit('Take one back');
  repo.git('switch', '-q', 'dropped');
  for (const name of names.slice(0, 3)) repo.append(name, lines(TOTAL));
  repo.commit('Try a total');
  repo.git('switch', '-q', 'main');
  repo.git('merge', '-q', '-s', 'ours', 'dropped');
  expect(repo.json('.').files.map(({ path, lastTouched }) => [path, lastTouched.commit])).toEqual(
    names.toSorted().map((name) => [name, repo.git('log', '-1', '--format=%H', '--', name)]),
  );
});
