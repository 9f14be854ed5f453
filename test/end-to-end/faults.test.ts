import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findEvents } from '../../src/store/events.ts';
import { BOTH, bothEdit, CART, claudeSkipsSoldOut, SKIP_SOLD_OUT, shop, TAX } from '../support/cart.mjs';
import { seeded } from '../support/fuzz.mjs';
import { HookedSession, RECORDER } from '../support/hooks.mjs';
import { expectNewLines } from '../support/pictures.mjs';
import { onWindows } from '../support/platform.mjs';
import { bulkHistory, storeOf } from '../support/store.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';

const claudesLines = (stdout) =>
  JSON.parse(stdout).files.flatMap(({ path, ranges }) =>
    ranges.flatMap(({ actor, start, end }) => (actor === 'claude' ? `${path}:${start}-${end}` : [])),
  );

test('eight commands at once, with the recorder writing, neither fail nor count anything twice', async () => {
  const world = new World({ start: null });
  const repo = shop({}, world);
  new HookedSession(repo, { transcript: true }).edit('cart.js', ...SKIP_SOLD_OUT);
  const options = { env: world.env, cwd: repo.root };
  const written = [];
  let isOver = false;
  const recorder = async () => {
    while (!isOver) {
      const tool_use_id = `read-${written.length}`;
      written.push(tool_use_id);
      const call = { tool_use_id, tool_name: 'Read', tool_input: { file_path: repo.path('cart.js') } };
      const running = promisify(execFile)(process.execPath, [RECORDER], options);
      running.child.stdin.end(JSON.stringify({ hook_event_name: 'PostToolUse', session_id: 'other', ...call }));
      await running;
    }
  };
  const command = (args) => promisify(execFile)(process.execPath, [LAUNCHER, ...args, '--json'], options);
  const calls = [['cart.js'], ['.'], ['report'], ['report', '--worktree']];
  const others = [['why', 'cart.js:4'], ['log'], ['sessions'], ['surprises']];

  const recorders = [recorder(), recorder(), recorder()];
  const outputs = await Promise.all([...calls, ...others].map(command)).finally(() => {
    isOver = true;
  });
  await Promise.all(recorders);
  expect(outputs.map(({ stderr }) => stderr)).toEqual(Array(8).fill(''));
  expect(outputs.slice(0, 4).map(({ stdout }) => claudesLines(stdout))).toEqual(Array(4).fill(['cart.js:4-4']));
  repo.text('archive');
  const idsOf = (kind) => findEvents(storeOf(world), { kinds: [kind] }).map(({ id }) => id);
  expect([idsOf('read').sort(), idsOf('edit').length]).toEqual([written.sort(), 1]);
});

test('a commit gets its report, with the newest edit, while another process holds the store', () => {
  const world = new World({ start: null });
  const repo = shop({}, world);
  repo.text('init', '--yes');
  new HookedSession(repo).edit('cart.js', ...SKIP_SOLD_OUT);
  storeOf(world).exec('BEGIN IMMEDIATE');
  const { status, stdout, stderr } = repo.spawn('git', ['commit', '-qam', 'Skip']);
  expect([status, stdout + stderr]).toEqual([0, expect.stringContaining('cart.js')]);
  expect(fs.readdirSync(`${world.storeFolder}/spool`)).toHaveLength(2);
});

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', process.env.TMPDIR]).status === 0;

// Permissions would not stop root, so each command gets a small disk of its own that holds a copy of the store.
describe.runIf(canMount).each([
  ['full', '{ cat /dev/zero > disk/filler; } 2>/dev/null'],
  ['read-only', 'mount -o remount,ro disk'],
])('on a disk that is really %s', (_, spoil) => {
  function onDisk(repo, args, input) {
    const script = `mkdir -p disk store && mount -t tmpfs -o size=2m none disk && cp -a store disk/ || exit 9
      ${spoil}; cd shop && exec "$@"`;
    const env = { CC_BLAME_HOME: `${repo.world.home}/disk/store` };
    return repo.spawn('unshare', ['-rm', 'sh', '-c', script, 'sh', process.execPath, ...args], {
      cwd: '..',
      env,
      input,
    });
  }

  test('blame answers from archived and new evidence, and warns', () => {
    const repo = shop();
    const { transcript } = claudeSkipsSoldOut(repo);
    repo.commit();
    repo.text('archive');
    fs.rmSync(transcript);
    repo.claude().write('tax.js', TAX);
    const { status, stdout, stderr } = onDisk(repo, [LAUNCHER, '--json', 'cart.js', 'tax.js']);
    expect([status, stderr]).toEqual([0, expect.stringContaining('nothing new is archived')]);
    expect(claudesLines(stdout)).toEqual(['cart.js:4-4', 'tax.js:1-5']);
  });

  test('a first run answers from the transcripts, and the other commands work too', () => {
    const repo = shop();
    claudeSkipsSoldOut(repo);
    for (const args of [['report'], ['why', 'cart.js:4'], ['history', 'cart.js'], ['log'], ['sessions', 'last']]) {
      const answer = {
        status: 0,
        stdout: expect.stringContaining('cart.js'),
        stderr: expect.stringContaining('store'),
      };
      expect(onDisk(repo, [LAUNCHER, ...args]), args[0]).toMatchObject(answer);
    }
    expect(onDisk(repo, [LAUNCHER, 'surprises']).status).toBe(0);
    expect(onDisk(repo, [LAUNCHER, 'doctor'])).toMatchObject({ status: 1, stdout: expect.stringMatching(/written/) });
  });

  test('the recorder says nothing, and succeeds', () => {
    const repo = shop();
    const call = { tool_name: 'Bash', tool_use_id: 't1', tool_input: { command: 'make' }, cwd: repo.root };
    const input = JSON.stringify({ hook_event_name: 'PreToolUse', ...call });
    expect(onDisk(repo, [RECORDER], input)).toMatchObject({ status: 0, stdout: '', stderr: '' });
  });
});

test.skipIf(onWindows)(
  'whichever page of the store is ruined, the answer is the same, at the latest when asked again',
  () => {
    const repo = shop();
    bothEdit(repo);
    repo.commit();
    bulkHistory(repo.world, { sessions: 1, calls: 50 });
    const expected = repo.text('--json', 'cart.js');
    const sound = fs.readFileSync(`${repo.world.storeFolder}/store.db`);
    const page = fc.noBias(fc.nat(sound.length / 4096 - 1));
    const property = fc.property(page, fc.constantFrom(0, 0xff), (number, byte) => {
      fs.rmSync(repo.world.storeFolder, { recursive: true });
      repo.write('../store/store.db', Buffer.from(sound).fill(byte, number * 4096, (number + 1) * 4096));
      const first = repo.run('--json', 'cart.js');
      const { stdout, stderr } = first.stderr.includes('Run the command again') ? repo.run('--json', 'cart.js') : first;
      expect(stdout, stderr).toBe(expected);
    });
    fc.assert(property, { ...seeded(10), endOnFailure: true });
  },
);

describe('a format that this version does not know', () => {
  test('makes the lines of an edit unknown, and the answer says why', () => {
    const repo = shop();
    const session = repo.claude();
    const call = session.call('Edit', { file_path: repo.path('cart.js'), operations: [{ insert: 4 }] });
    repo.write('cart.js', CART.replace(...SKIP_SOLD_OUT));
    session.result(call, 'Done', { applied: 1 });
    for (const settle of [() => {}, () => repo.commit()]) {
      settle();
      expect(repo.owners('cart.js').filter((owner) => owner !== 'Ana Ruiz')).toEqual(['unknown']);
      expect(repo.text('cart.js')).toContain('1 edit in an unknown format');
    }
  });

  test.for([
    'cart.js',
    'report',
    'history cart.js',
    'cart.js --json',
    'report --json',
    'report --format markdown',
    'why cart.js:4',
  ])('is owned up to by `cc-blame %s`, when not even the path can be read', (call) => {
    const repo = shop();
    repo.claude().record({ type: 'tool-call-v2', call: { name: 'Edit', input: { target: 'cart.js' } } });
    repo.write('cart.js', CART.replace(...SKIP_SOLD_OUT));
    const { stdout, stderr } = repo.ask(...call.split(' '));
    expect(stdout + stderr).toContain('unknown format');
  });

  test('is no obstacle where it only adds line types and fields', () => {
    const repo = shop();
    const { transcript } = bothEdit(repo);
    const novel = lines('{"type":"novel","value":[1]}');
    const text = fs.readFileSync(transcript, 'utf8');
    fs.writeFileSync(
      transcript,
      text.replace(/(?<!\\)\{"(?=\w+":)/g, '{"novel":{"a":null},"').replaceAll('\n', `\n${novel}`),
    );
    expectNewLines(repo, 'cart.js', BOTH);
    expect(repo.json('archive')).toMatchObject({ damaged: 0, unreadable: 0 });
  });
});
