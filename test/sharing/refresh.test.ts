import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { helper, ship, Team } from '../support/team.mjs';
import { DAY, lines } from '../support/world.mjs';

const CLAUDE = Array(7).fill('claude');
const QUIET = { status: 0, stdout: '', stderr: '' };
const flowed = (text) => text.replace(/\s+/g, ' ');

/** Dev has run `init --share`, and Ana has shipped since. */
function behind() {
  const team = new Team();
  const dev = team.join();
  dev.text('init', '--share', '--yes');
  team.ana.claude().write('discount.js', helper('discount'));
  ship(team.ana);
  return { team, dev };
}

/** Runs `command` in place of the remote, for every fetch but the first. */
function afterFirstFetch(clone, command) {
  const script = `${clone.world.home}/upload-pack`;
  const text = lines('#!/bin/sh', `[ -e "$0.ran" ] && { ${command}; }`, ': >"$0.ran"', 'exec git upload-pack "$@"');
  fs.writeFileSync(script, text, { mode: 0o755 });
  clone.git('config', 'remote.origin.uploadpack', script);
}

describe('after `init --share`', () => {
  test.each(['--ff-only', '--no-rebase', '--rebase'])('`git pull %s` brings the evidence, silently', (how) => {
    const { dev } = behind();
    if (how !== '--ff-only') {
      dev.write('notes.txt', lines('Ask about rounding'));
      dev.commit();
    }
    expect(dev.spawn('git', ['pull', '-q', how])).toMatchObject(QUIET);
    expect(dev.owners('discount.js')).toEqual(CLAUDE);
    expect(dev.git('config', '--get-all', 'remote.origin.fetch')).toBe('+refs/heads/*:refs/remotes/origin/*');
  });

  test('the evidence comes from the remote that was pulled', () => {
    const { team, dev } = behind();
    const fork = dev.world.folder('fork.git');
    fork.git('init', '-q', '--bare');
    dev.git('remote', 'set-url', 'origin', fork.root);
    dev.git('remote', 'add', 'upstream', team.remote.root);
    dev.git('pull', '-q', 'upstream', 'main');
    expect(dev.owners('discount.js')).toEqual(CLAUDE);
  });

  test('a pull drops what was retracted, and local work does not reach the remote', () => {
    const { team, dev } = behind();
    dev.git('pull', '-q');
    team.ana.text('push', '--retract');
    dev.git('reset', '-q', '--hard', 'HEAD~1');
    dev.git('merge', '-q', 'origin/main');
    expect(dev.owners('discount.js')).toEqual(CLAUDE);
    team.moveMain((desk) => desk.write('README', 'Shop\n'));
    dev.git('pull', '-q');
    expect(dev.git('for-each-ref', 'refs/cc-blame')).toBe('');
  });

  test.each([
    ['refuses', 'exit 1', /not refreshed \(could not fetch from origin/],
    ['hangs', 'exec sleep 100', /gave up after 5 seconds; run `cc-blame pull`/],
  ])('a remote that %s costs one line, and git pull succeeds', (_, command, message) => {
    const { team, dev } = behind();
    afterFirstFetch(dev, command);
    const { status, stderr } = dev.spawn('git', ['pull', '-q'], { timeout: 30_000 });
    expect({ status, stderr: stderr.trim().split('\n') }).toEqual({
      status: 0,
      stderr: [expect.stringMatching(message)],
    });
    expect(dev.git('rev-parse', 'HEAD')).toBe(team.remote.git('rev-parse', 'main'));
    expect(flowed(dev.text('discount.js'))).toContain('Shared evidence may be out of date; `cc-blame pull`');
  });

  test('a hook that was there still gets its input, and `uninstall` leaves it as it was', () => {
    const team = new Team();
    const dev = team.join();
    const own = lines('#!/bin/sh', 'cat >.git/rewritten');
    fs.writeFileSync(dev.path('.git/hooks/post-rewrite'), own, { mode: 0o755 });
    dev.text('init', '--share', '--yes');
    dev.write('notes.txt', lines('Ask about rounding'));
    const before = dev.commit();
    team.moveMain((desk) => desk.write('README', 'Shop\n'));
    dev.git('pull', '-q', '--rebase');
    expect(dev.read('.git/rewritten')).toBe(`${before} ${dev.git('rev-parse', 'HEAD')}\n`);
    dev.text('uninstall', '--yes');
    expect(dev.read('.git/hooks/post-rewrite')).toBe(own);
    expect(fs.existsSync(dev.path('.git/hooks/post-merge'))).toBe(false);
    expect(dev.read('.git/config')).not.toContain('cc-blame');
  });

  test('the hook does nothing without its setting, and `doctor` tells a set-up that predates it', () => {
    const { dev } = behind();
    expect(dev.ask('doctor').stdout).toContain('The post-merge hook is installed');
    dev.git('config', '--unset', 'cc-blame.pullHook');
    dev.git('pull', '-q');
    expect(dev.git('for-each-ref', 'refs/cc-blame')).toBe('');
    expect(dev.ask('doctor')).toMatchObject({ status: 0, stdout: expect.stringContaining('does not fetch') });
  });
});

test("the evidence's age shows wherever a pull could change the answer", () => {
  const team = new Team();
  team.ana.claude().write('discount.js', helper('discount'));
  ship(team.ana);
  const dev = team.join();
  expect(dev.text('discount.js')).not.toContain('Shared evidence');
  dev.text('pull');
  expect(flowed(dev.text('discount.js'))).toContain('Shared evidence was fetched just now');
  const then = new Date(Date.now() - 3.5 * DAY);
  fs.utimesSync(dev.path('.git/CC_BLAME_PULLED'), then, then);
  for (const args of [['discount.js'], ['cart.js'], ['report', 'HEAD'], ['history', 'discount.js']])
    expect(flowed(dev.text(...args))).toMatch(/fetched 3 days ago, on [\d-]+; `cc-blame pull` refreshes it/);
  dev.write('own.js', lines('mine'));
  expect(dev.text('own.js')).not.toContain('Shared evidence');
});
