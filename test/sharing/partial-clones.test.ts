import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CART, helper, ship, Team } from '../support/team.mjs';
import { ANA, lines, World } from '../support/world.mjs';

const CLAUDE = Array(7).fill('claude');

/** A blobless clone, whose `calls()` counts how often its remote has been reached since. */
function cloneThinly(world, source, name) {
  source.git('config', 'uploadpack.allowFilter', 'true');
  source.git('config', 'uploadpack.allowAnySHA1InWant', 'true');
  const clone = world.clone(source, name, '--filter=blob:none');
  const script = `${world.home}/${name}-upload-pack`;
  fs.writeFileSync(script, lines('#!/bin/sh', 'echo >>"$0.calls"', 'exec git upload-pack "$@"'), { mode: 0o755 });
  fs.writeFileSync(`${script}.calls`, '');
  clone.git('config', 'remote.origin.uploadpack', script);
  // This setting outranks `protocol.allow`, and must not let a question through.
  clone.git('config', 'protocol.file.allow', 'always');
  return { clone, calls: () => clone.read(`${script}.calls`).length };
}

/** Ana added a function to cart.js and deleted it again, and changed the file twice more. */
function thinShop() {
  const world = new World();
  const origin = world.repository({ 'cart.js': CART }, 'origin');
  for (const text of [helper('refund'), '', '// Prices are in cents.\n', '// Prices are in euros.\n']) {
    origin.write('cart.js', CART + text);
    origin.commit('Change', ANA);
  }
  return cloneThinly(world, origin, 'thin');
}

describe('in a partial clone', () => {
  test('a new edit is reported before and after its commit, without the remote', () => {
    const { clone, calls } = thinShop();
    clone.claude().write('cart.js', clone.read('cart.js') + helper('discount'));
    clone.git('add', '-A');
    expect(clone.json('report').totals.lines.claude).toBe(7);
    clone.commit();
    expect(clone.json('report', 'HEAD').totals.lines.claude).toBe(7);
    expect(calls()).toBe(0);
  });

  test.each([
    ['they committed', (origin) => origin.commit('Change', ANA)],
    [
      'the user committed elsewhere',
      (origin) => origin.git('commit', '-qam', 'Change', `--author=${ANA.name} <${ANA.email}>`),
    ],
  ])("a new edit is reported after others' later changes, which %s, were pulled beneath it", (_, commit) => {
    const { clone, calls } = thinShop();
    const origin = clone.world.folder('origin');
    clone.claude().write('cart.js', helper('discount') + clone.read('cart.js'));
    for (const note of ['// Round down.', '// Never go below zero.']) {
      origin.append('cart.js', lines(note));
      commit(origin);
    }
    clone.git('pull', '-q', '--rebase', '--autostash');
    const before = calls();
    expect(clone.json('report', '--worktree').totals.lines.claude).toBe(7);
    expect(calls()).toBe(before);
  });

  test('text that comes back from a version that was fetched is never given to Claude', () => {
    const { clone } = thinShop();
    clone.claude().write('cart.js', `${clone.git('show', 'HEAD~3:cart.js')}\n`);
    expect(clone.ask('report')).toMatchObject({ status: 2, stderr: expect.stringContaining('partial clone') });
  });

  test('an answer that needs missing versions is refused, until the user allows fetching', () => {
    const { clone, calls } = thinShop();
    for (const args of [['cart.js'], ['why', 'cart.js:2'], ['history', 'cart.js'], ['report', 'HEAD~1']])
      expect(clone.ask(...args)).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('partial') });
    expect(calls()).toBe(0);
    const env = { GIT_NO_LAZY_FETCH: '0' };
    expect(clone.askWith({ env }, 'cart.js').status).toBe(0);
    expect(clone.owners('cart.js')).toEqual([...Array(5).fill('Dev'), 'Ana Ruiz']);
  });

  test('no remote is asked whether a commit exists, even when fetching is allowed', () => {
    const world = new World();
    const shop = world.repository({ 'README.md': '# Shop\n', '.git-blame-ignore-revs': `${'1'.repeat(40)}\n` });
    const own = cloneThinly(world, shop, 'own');
    const other = cloneThinly(world, world.repository({ 'README.md': '# Other\n' }, 'elsewhere'), 'other');
    other.clone.claude().write('README.md', lines('# Other', 'This project has nothing to do with the shop.'));
    world.env.GIT_NO_LAZY_FETCH = '0';
    expect(own.clone.owners('README.md')).toEqual(['Dev']);
    expect(own.clone.ask('report', '2'.repeat(40)).stderr).toContain('is not a commit');
    expect([own.calls(), other.calls()]).toEqual([0, 0]);
  });

  test('the hook of a pull fetches evidence whole, so that no question has to', () => {
    const team = new Team();
    const { clone, calls } = cloneThinly(new World(), team.remote, 'thin');
    clone.text('init', '--share', '--yes');
    team.ana.claude().write('discount.js', helper('discount'));
    ship(team.ana);
    clone.git('pull', '-q');
    const before = calls();
    expect(clone.owners('discount.js')).toEqual(CLAUDE);
    expect(calls()).toBe(before);
  });
});

test("git's settings in the environment reach git, also those that simple-git would refuse", () => {
  const repo = new World().repository({ 'cart.js': CART });
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'credential.helper', GIT_CONFIG_VALUE_0: 'cache' };
  Object.assign(repo.world.env, env, { GIT_CONFIG_PARAMETERS: "'user.name=Eve' 'user.email=eve@x.org'", PAGER: 'cat' });
  repo.append('cart.js', lines('// Prices are in cents.'));
  expect(repo.ask('cart.js').stderr).toBe('');
  expect(repo.owners('cart.js').at(-1)).toBe('Eve');
});
