// Reports and histories keep each file's finished answer. That saves time, and must never change an answer.
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { FILE, RandomHistory } from '../attribution/random-history.mjs';
import { onWindows } from '../support/platform.mjs';
import { watchedGit } from '../support/slow-git.mjs';
import { cachedResults } from '../support/store.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';

const START = 'export const items = [];';
const TOTAL = 'export const total = (items) => items.reduce(addPrice, 0);';
const REFUND = 'export const refund = (order) => ledger.credit(order.amount);';

/** Runs cc-blame as a process, and gives the git commands that it started. */
function commandsOf(repo, ...args) {
  const git = watchedGit(repo.world);
  const { status, stdout } = repo.spawn(process.execPath, [LAUNCHER, ...args], { env: git.env });
  expect([status, stdout]).toEqual([0, expect.stringContaining('Claude')]);
  return git.calls().map((call) => call.split(' ').find((word) => /^[a-z][a-z-]+$/.test(word)));
}

function withTwoCommits() {
  const repo = new World().repository({ 'cart.js': lines(START), 'tax.js': lines(START) });
  const session = repo.claude().write('cart.js', lines(START, TOTAL));
  repo.commit('Add a total');
  const late = repo.claude().write('cart.js', lines(TOTAL, REFUND));
  repo.commit('Add refunds');
  return { repo, session, late };
}

test.for([1, 2])('random history %i has the same reports and history with and without the cache', (seed) => {
  const history = new RandomHistory(seed);
  const { repo } = history.play(8);
  const start = repo.git('rev-list', '--max-parents=0', 'HEAD');
  const questions = [
    ['report', `${start}..HEAD`],
    ['report', '--by', 'session'],
    ['history', FILE],
  ];
  const askAll = () => questions.map((args) => repo.json(...args));
  askAll();
  history.play(4);
  const [extended, recorded] = [askAll(), askAll()];
  fs.rmSync(`${repo.world.storeFolder}/cache.db`);
  expect([extended, recorded]).toEqual(Array(2).fill(askAll()));
});

test('a recorded report gives way to evidence that turns up late, and to forgetting', () => {
  const { repo, session, late } = withTwoCommits();
  const claudes = () => repo.json('report', 'HEAD~2..HEAD').files[0].added.claude;
  fs.renameSync(late.transcript, `${late.transcript}.away`);
  expect([claudes(), claudes()]).toEqual([1, 1]);
  fs.renameSync(`${late.transcript}.away`, late.transcript);
  expect([claudes(), claudes()]).toEqual([2, 2]);
  repo.text('forget', '--session', session.id, '--yes');
  expect(claudes()).toBe(1);
});

test.skipIf(onWindows)(
  'a period needs no git blame for a straight history, nor does a repeated report for a merged one',
  () => {
    const { repo } = withTwoCommits();
    expect(commandsOf(repo, 'report', '--by', 'agent')).not.toContain('blame');
    repo.git('switch', '-qc', 'side');
    repo.write('cart.js', lines('// The cart', TOTAL, REFUND));
    repo.commit('Name the cart');
    repo.git('switch', '-q', 'main');
    repo.append('cart.js', lines('// The end'));
    repo.commit('End the cart');
    repo.git('merge', '-q', '--no-edit', 'side');
    for (const args of [['--by', 'agent'], ['HEAD~3..HEAD']]) {
      expect(commandsOf(repo, 'report', ...args)).toContain('blame');
      expect(commandsOf(repo, 'report', ...args)).not.toContain('blame');
    }
  },
);

test.skipIf(onWindows)('a repeated range needs no diff, until the attributes or settings that shape one change', () => {
  const { repo } = withTwoCommits();
  const diffs = () => commandsOf(repo, 'report', 'HEAD~2..HEAD').includes('diff-tree');
  expect([diffs(), diffs()]).toEqual([true, false]);
  repo.write('.gitattributes', lines('*.js diff=script'));
  expect([diffs(), diffs()]).toEqual([true, false]);
  repo.git('config', 'diff.indentHeuristic', 'false');
  expect([diffs(), diffs()]).toEqual([true, false]);
});

test.skipIf(onWindows)('a repeated period needs no diff, and gives way to other dates and to late evidence', () => {
  const { repo, late } = withTwoCommits();
  const diffs = () => commandsOf(repo, 'report', '--by', 'agent').includes('diff-tree');
  const claudes = (...args) => repo.json('report', '--by', 'agent', ...args).total.written.claude;
  fs.renameSync(late.transcript, `${late.transcript}.away`);
  expect([diffs(), diffs(), claudes()]).toEqual([true, false, 1]);
  fs.renameSync(`${late.transcript}.away`, late.transcript);
  expect([diffs(), diffs(), claudes()]).toEqual([true, false, 2]);
  const first = new Date(1000 * Number(repo.git('log', '-1', '--format=%ct', 'HEAD^'))).toISOString();
  expect([claudes('--until', first), claudes()]).toEqual([1, 2]);
});

test.skipIf(onWindows)('the hook starts few git processes, and fewer once it is prepared', () => {
  const { repo, session } = withTwoCommits();
  const edit = (name) => {
    for (const file of ['cart.js', 'tax.js'])
      session.write(file, repo.read(file) + lines(`export const ${name} = loadAll('${name}', '${file}');`));
  };
  edit('coupons');
  repo.git('add', '-A');
  repo.text('report', '--hook');
  repo.commit('Add coupons');
  edit('parcels');
  repo.git('add', '-A');
  const unprepared = commandsOf(repo, 'report', '--hook');
  repo.commit('Add parcels');
  edit('vendors');
  repo.text('archive', '--prepare');
  repo.git('add', '-A');
  const prepared = commandsOf(repo, 'report', '--hook');
  // One process finds the new commit and reads it.
  expect(unprepared.filter((name) => name === 'rev-list' || name === 'log')).toEqual(['log']);
  expect(unprepared.length).toBeLessThanOrEqual(16);
  expect(prepared.sort()).toEqual(['config', 'diff-index', 'ls-files', 'rev-parse']);
});

test('the hook says the same from its records as from whole files, whatever kind of file is staged', () => {
  const [kept, dropped] = ["test('zählt — alles', () => {});", "test('größe', () => {});"];
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  const repo = new World().repository({
    'cart.js': lines(START),
    'cart.test.js': lines(kept, dropped, '--- a/cart.js'),
    'old.js': lines(REFUND),
    'windows.js': `${START}\r\n`,
    'wide.txt': utf16(lines(START)),
  });
  const session = repo.claude().write('cart.js', lines(START, TOTAL, REFUND, `${TOTAL} // again`));
  session.write('cart.test.js', lines('// Nothing is left.')).write('sum.test.js', lines(kept));
  session.write('windows.js', `${START}\r\n${TOTAL}\r\n`);
  repo.write('wide.txt', utf16(lines(START, TOTAL)));
  repo.write('logo.png', Buffer.from([0, 1, 2]));
  repo.git('mv', 'old.js', 'new.js');
  repo.text('archive', '--prepare');
  // This file's record is out of date, so the answer has to join recorded files with one that is read whole.
  repo.write('sum.test.js', lines(kept, '// Moved here.'));
  repo.git('add', '-A');
  const [prepared, repeated] = [repo.text('report', '--hook'), repo.text('report', '--hook')];
  fs.rmSync(`${repo.world.storeFolder}/cache.db`);
  expect([prepared, repeated]).toEqual(Array(2).fill(repo.text('report', '--hook')));
  // Only the text of its removed lines shows that a test was deleted, which puts that file first.
  expect(prepared.match(/^ {4}\S+/gm).map((row) => row.trim())).toEqual([
    'cart.test.js',
    'cart.js',
    'sum.test.js',
    'windows.js',
  ]);
});

test('init starts the first preparation when there is much to prepare', async () => {
  const repo = new World().repository({ 'cart.js': lines(START) });
  const session = repo.claude();
  for (let index = 0; index < 100; index++) session.write('cart.js', lines(START, `${TOTAL} // ${index}`));
  repo.commit('Add a total');
  expect(repo.run('init', '--yes').status).toBe(0);
  await vi.waitFor(() => expect(cachedResults(repo.world, 'file')).toHaveLength(1), { timeout: 60_000, interval: 200 });
});
