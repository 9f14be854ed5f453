import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { logCall } from '../../support/audit-log.mjs';
import { DAY, LAUNCHER, World } from '../../support/world.mjs';

const parse = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const events = (checkout, ...options) => parse(checkout.text('log', '--json', ...options));

describe('from transcripts', () => {
  let repo, first, second, between;
  const told = (...options) =>
    events(repo, ...options).map(({ kind, path: file }) => (file ? `${kind} ${path.relative(repo.root, file)}` : kind));

  beforeAll(() => {
    const world = new World();
    repo = world.repository({ 'src/cart.js': 'one\n', '.env': 'A=1\n' });
    first = repo.claude('Add \x1b[31mtax').read('src/cart.js').denied('Write', { file_path: '.env', content: 'x' });
    first.subagent('Write the test', (agent) => agent.write('test/tax.js', 'test\n'));
    between = new Date(world.tick(DAY)).toISOString();
    second = repo.claude('Look').bash('cat ./.env').bash('echo note > notes.txt');
    world.repository({ 'a.js': 'a\n' }, 'other').claude('Elsewhere').read('a.js');
  });

  test("this repository's events come in order, with session, subagent and outcome", () => {
    const agent = { type: 'general-purpose' };
    expect(events(repo, '--session', first.id.slice(0, 6))).toMatchObject([
      { kind: 'prompt', session: first.id, subagent: null, path: null, outcome: 'ok' },
      { kind: 'read', path: repo.path('src/cart.js'), time: expect.stringMatching(/^\d{4}-.*:\d\dZ$/) },
      { kind: 'edit', path: repo.path('.env'), outcome: 'denied' },
      { kind: 'subagent', subagent: agent, text: 'Write the test' },
      { kind: 'edit', subagent: agent, session: first.id },
      { kind: 'subagent-stop', subagent: agent },
    ]);
  });

  test('other projects come only with --all', () => {
    expect(told('--kind', 'reads')).toEqual(['read src/cart.js']);
    expect(told('--kind', 'read', '--all')).toEqual(['read src/cart.js', 'read ../other/a.js']);
  });

  test('--path finds attempts, commands that name the file, and what commands wrote', () => {
    expect(told('--path', '.env')).toEqual(['edit .env', 'shell']);
    expect(events(repo, '--path', '*.txt')).toMatchObject([{ kind: 'shell', written: [repo.path('notes.txt')] }]);
    expect(repo.text('log', '--path', 'never/**')).toMatch(
      /^No event matches\.\nCovers 2 sessions in this repository, .* from transcripts/,
    );
  });

  test('--since, --until, last and --limit choose a part', () => {
    expect(told('--since', between)).toEqual(['prompt', 'shell', 'shell']);
    expect(told('--until', between, '--kind', 'prompt,shell')).toEqual(['prompt']);
    expect(events(repo, '--session', 'last', '-n', '1')).toMatchObject([{ session: second.id, kind: 'shell' }]);
  });

  test('a pipe gets one dated line for each event, and no control character', () => {
    const lines = repo.text('log', '--session', first.id).trimEnd().split('\n');
    expect(lines.map((line) => line.replace(/^[\d-]{10} [\d:]{8} \w{8} {2}/, '').replace(/ a\w{4}\]/, ']'))).toEqual([
      'prompt    Add \\x1b[31mtax',
      'read      src/cart.js',
      'edit      DENIED .env',
      'subagent  [general-purpose] Write the test',
      'edit      [general-purpose] test/tax.js',
      'done      [general-purpose]',
    ]);
  });

  test.each([
    [['--since', 'whenever'], "'whenever' is not a time"],
    [['--kind', 'nap'], 'The kinds are'],
    [['--session', 'zz'], "no session starts with 'zz'"],
    [['--audit-log', 'none.log'], 'none.log does not exist'],
  ])('%j is refused', (options, cause) => {
    expect(repo.ask('log', ...options)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  });
});

test('from a log alone, a call outside any project goes with the project that Claude was working in', () => {
  const world = new World();
  const [repo, other] = [world.repository({ a: 'a' }), world.repository({ b: 'b' }, 'other')];
  logCall(world, 'Read', { file_path: repo.path('a') });
  logCall(world);
  logCall(world, 'Write', { file_path: `${world.home}/ours.txt`, content: '' });
  logCall(world, 'Read', { file_path: other.path('b') });
  logCall(world, 'Write', { file_path: `${world.home}/theirs.txt`, content: '' });
  expect(events(repo)).toMatchObject([
    { kind: 'read', session: null, outcome: 'unknown' },
    { kind: 'subagent', probable: true },
    { kind: 'edit', path: `${world.home}/ours.txt` },
  ]);
  expect(repo.text('log')).toMatch(/\w{8}\? subagent\? probably started/);
});

test('with no evidence it says where it looked', () => {
  expect(new World().folder('plain').text('log')).toContain(
    'No session is known in this folder. Searched ~/.claude/projects',
  );
});

describe('--follow', () => {
  function follow(repo) {
    const child = spawn(process.execPath, [LAUNCHER, 'log', '--follow', '--json'], {
      cwd: repo.root,
      env: repo.world.env,
    });
    onTestFinished(() => child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (data) => (output[name] += data));
    const told = () =>
      parse(output.stdout).flatMap(({ path: file, outcome }) => (file ? `${path.basename(file)} ${outcome}` : []));
    // Shorter than the poll that would cover up for a missing watch.
    const sees = (...expected) => vi.waitFor(() => expect(told()).toEqual(expected), { timeout: 12_000 });
    return { child, output, sees };
  }

  test('shows new sessions, subagents and rotated logs, each call once, and ends quietly on Ctrl-C', async () => {
    const world = new World();
    const repo = world.repository({ old: '', a: '' });
    const log = path.join(world.claudeFolder, 'audit.log');
    logCall(world, 'Read', { file_path: repo.path('old') });
    const { child, output, sees } = follow(repo);
    const shown = ['old unknown'];
    const next = (line) => shown.push(line) && sees(...shown);
    await sees(...shown);

    const session = repo.claude().read('a');
    await next('a ok');
    session.subagent('Help', (agent) => agent.write('b', ''));
    await next('b ok');
    fs.renameSync(log, `${log}.1`);
    logCall(world, 'Write', { file_path: repo.path('c'), content: '' });
    await next('c unknown');
    session.denied('Write', { file_path: 'c', content: '' });
    await next('c denied');

    child.kill('SIGINT');
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(output.stderr).toBe('');
  }, 60_000);

  test.skipIf(process.platform === 'win32')(
    'goes on in a new store when the store is deleted',
    async () => {
      const repo = new World({ start: null }).repository({ a: '', b: '' });
      const session = repo.claude().read('a');
      const { sees } = follow(repo);
      await sees('a ok');
      for (const suffix of ['', '-wal', '-shm']) fs.rmSync(`${repo.world.storeFolder}/store.db${suffix}`);
      session.read('b');
      await sees('a ok', 'b ok');
      fs.rmSync(session.transcript);
      expect(repo.text('log', '--kind', 'read')).toMatch(/read +b/);
    },
    60_000,
  );

  test('ends quietly when its reader has left', async () => {
    const repo = new World().repository({ a: '' });
    const session = repo.claude().read('a');
    const { child, output, sees } = follow(repo);
    await sees('a ok');
    child.stdout.destroy();
    session.read('a');
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(output.stderr).toBe('');
  }, 60_000);
});
