// What earlier runs keep in the store saves time, and must never change an answer.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openDatabase } from '../../src/store/database.ts';
import { FILE, RandomHistory } from '../attribution/random-history.mjs';
import { logCall } from '../support/audit-log.mjs';
import { filesBelow } from '../support/hooks.mjs';
import { installCopy } from '../support/install.mjs';
import { reportRows } from '../support/pictures.mjs';
import { ANA, LAUNCHER, lines, World } from '../support/world.mjs';

const TOTAL = 'export const total = (items) => items.reduce(addPrice, 0);';
const REFUND = 'export const refund = (order) => ledger.credit(order.amount);';

function expectAsFromScratch(repo, ...args) {
  const env = { CC_BLAME_HOME: fs.mkdtempSync(`${repo.world.home}/store`) };
  const { stdout } = repo.spawn(process.execPath, [LAUNCHER, ...args, '--json'], { env });
  expect(repo.json(...args)).toEqual(JSON.parse(stdout));
}

/** Claude's line is committed, and has been asked about. */
function askedBefore() {
  const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
  const session = repo.claude().write('cart.js', lines('export const items = [];', TOTAL));
  repo.commit('Add a total');
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude']);
  return { repo, session };
}

/** The user types Claude's line again, which is theirs only if its first landing is known. */
function retype(repo) {
  repo.write('cart.js', lines('export const items = [];'));
  repo.commit('Drop the total');
  repo.append('cart.js', lines(TOTAL));
  repo.commit('Bring it back');
}

test.for([1, 2, 3])('random history %i has the same verdicts when it was asked about all along', (seed) => {
  const history = new RandomHistory(seed);
  for (let round = 0; round < 4; round++) {
    for (let step = 0; step < 3; step++) history.play(2).repo.text(FILE);
    expectAsFromScratch(history.repo, FILE);
  }
  expectAsFromScratch(history.repo, 'report', '--worktree');
});

describe('an answer that was given before', () => {
  test('changes when older evidence turns up', () => {
    const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
    const late = repo.claude().write('cart.js', repo.read('cart.js') + lines(TOTAL));
    repo.claude().write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.commit();
    fs.renameSync(late.transcript, `${late.transcript}.away`);
    expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev', 'claude']);
    fs.renameSync(`${late.transcript}.away`, late.transcript);
    expect(repo.owners('cart.js')).toEqual(['Dev', 'claude', 'claude']);
  });

  test('about staged text changes when the edit behind it arrives late', () => {
    const { repo } = askedBefore();
    const late = repo.claude().write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.git('add', '-A');
    fs.renameSync(late.transcript, `${late.transcript}.away`);
    expect(reportRows(repo)).toEqual(['modified cart.js: human +1']);
    fs.renameSync(`${late.transcript}.away`, late.transcript);
    expect([reportRows(repo), reportRows(repo)]).toEqual(Array(2).fill(['modified cart.js: claude +1']));
  });

  test('changes when its evidence is forgotten', () => {
    const { repo, session } = askedBefore();
    repo.text('forget', '--session', session.id, '--yes');
    expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev']);
  });

  test('about the file does not change how sure the report is of a person', async () => {
    const repo = new World({ start: null }).repository({ 'cart.js': lines('export const items = [];') });
    logCall(repo.world, 'Edit', { file_path: repo.path('cart.js') });
    repo.append('cart.js', lines(TOTAL));
    repo.text('init', '--yes');
    // Git keeps whole seconds.
    await new Promise((resolve) => setTimeout(resolve, 2100));
    repo.commit('Add a total');
    await new Promise((resolve) => setTimeout(resolve, 1100));
    repo.append('cart.js', lines(REFUND));
    repo.commit('Add refunds by hand');
    const before = repo.json('report', 'HEAD^..HEAD');
    repo.text('cart.js');
    expect(repo.json('report', 'HEAD^..HEAD')).toEqual(before);
  });

  test('follows a new mailmap', () => {
    const { repo } = askedBefore();
    repo.write('.mailmap', lines('Devi Rao <dev@example.com>'));
    expect(repo.owners('cart.js')).toEqual(['Devi Rao', 'claude']);
  });

  test('follows a replaced commit', () => {
    const { repo } = askedBefore();
    const identity = ['-c', `user.name=${ANA.name}`, '-c', `user.email=${ANA.email}`];
    repo.git('replace', 'HEAD^', repo.git(...identity, 'commit-tree', '-m', 'Start', 'HEAD^^{tree}'));
    expect(repo.owners('cart.js')).toEqual([ANA.name, 'claude']);
  });

  test('is extended past a commit that git has pruned', () => {
    const { repo } = askedBefore();
    repo.git('commit', '-q', '--amend', '-m', 'Add the total');
    repo.git('reflog', 'expire', '--expire=all', '--all');
    repo.git('gc', '-q', '--prune=now');
    retype(repo);
    expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev']);
  });

  test('on a branch that lacked the original does not make a copy Claude’s for good', () => {
    const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
    repo.git('branch', 'old');
    repo.claude().write('sums.js', lines(TOTAL, REFUND));
    repo.commit('Add the sums');
    repo.write('copy.js', lines(TOTAL, REFUND));
    repo.commit('Copy them by hand');
    repo.git('switch', '-q', 'old');
    expect(repo.owners('copy.js', '--rev', 'main')).toEqual(['Dev', 'Dev']);
    repo.git('switch', '-q', 'main');
    expect(repo.owners('copy.js')).toEqual(['Dev', 'Dev']);
  });

  test('takes no commit from another branch', () => {
    const { repo } = askedBefore();
    repo.git('switch', '-q', '-c', 'again', 'HEAD^');
    repo.append('cart.js', lines(TOTAL));
    repo.commit('Add a total, split differently');
    expectAsFromScratch(repo, 'cart.js');
  });

  test.for(["key GLOB 'history * *'", "key GLOB 'accounts *'", "key GLOB 'commit *'"])(
    'survives the loss of the notes where %s',
    (condition) => {
      const { repo } = askedBefore();
      retype(repo);
      expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev']);
      const database = openDatabase(`${repo.world.storeFolder}/store.db`);
      expect(database.prepare(`DELETE FROM notes WHERE ${condition}`).run().changes).toBeGreaterThan(0);
      database.close();
      expect([repo.owners('cart.js'), repo.owners('cart.js')]).toEqual(Array(2).fill(['Dev', 'Dev']));
    },
  );
});

test('a commit that was reverted and picked again is explained with nothing kept', () => {
  const start = lines('export const items = [];', ...'abcdefg');
  const repo = new World().repository({ 'cart.js': start });
  repo.claude().write('cart.js', start + lines(TOTAL));
  const first = repo.commit('Add a total');
  repo.replace('cart.js', '[]', '[1]');
  repo.commit('Add an item');
  repo.git('revert', '--no-edit', first);
  repo.git('cherry-pick', first);
  expect(repo.json('report', 'HEAD^..HEAD').files[0].added.claude).toBe(1);
});

test('a secret in a commit message stays out of the store', () => {
  const { repo } = askedBefore();
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  repo.append('cart.js', lines(REFUND));
  repo.commit(`Use the token ${secret}`);
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude', 'Dev']);
  expect(Object.values(filesBelow(repo.world.storeFolder)).join()).not.toContain(secret);
});

test('an installation that cannot keep compiled code still answers', () => {
  const { repo } = askedBefore();
  const copy = installCopy(repo.world, 'installed');
  copy.write('dist/compiled', 'not a folder');
  const { status, stdout, stderr } = repo.spawn(process.execPath, [copy.path('bin/cc-blame.js'), 'cart.js']);
  expect({ status, stdout, stderr }).toEqual({ status: 0, stdout: repo.text('cart.js'), stderr: '' });
});
