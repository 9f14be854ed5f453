import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { buildRecorderCommand } from '../../src/setup/programs.ts';
import { addRecorder } from '../../src/setup/settings.ts';
import { afterSpoolIngest, filesBelow, holdOffCleanup, RECORDER } from '../support/hooks.mjs';
import { cachedResults } from '../support/store.mjs';
import { lines, World } from '../support/world.mjs';
import { agent, bash, claude, edit, read, write } from './client.mjs';

const GENERATOR = `require('fs').writeFileSync('table.js', [1, 2].map((n) => \`export const v\${n} = \${n};\\n\`).join(''));\n`;

function start() {
  const repo = new World({ start: null }).repository({
    'cart.js': lines('const rate = 1;', 'const total = price * rate;'),
    'gen.js': GENERATOR,
    'CLAUDE.md': lines('Be brief.'),
  });
  repo.text('init', '--yes');
  return repo;
}

const log = (repo) => afterSpoolIngest(repo.world);
const certainty = (repo, file) => repo.verdicts(file).map(({ actor, confidence }) => `${actor} ${confidence}`);

test('the recorder alone gives the answers that it gives with transcripts, and says nothing to the model', async () => {
  const repo = start();
  const cart = repo.path('cart.js');
  const session = randomUUID();
  holdOffCleanup(repo.world, session);
  const script = [
    read(cart),
    edit(cart, 'price * rate', 'price * rate + taxOn(price)'),
    agent('Write the tax module', [write(repo.path('tax.js'), lines('export const taxOn = (n) => n / 5;')), 'Done.']),
    'Added.',
  ];
  const args = ['--permission-mode', 'acceptEdits', '--session-id', session];
  const { requests } = await claude(repo, 'Add tax', script, { args });
  expect(JSON.stringify(requests)).not.toMatch(/cc-blame|recorder\.cjs|hook (?:success|error)/);
  const alone = new World({ start: null });
  fs.cpSync(`${repo.world.storeFolder}/spool`, `${alone.storeFolder}/spool`, { recursive: true });
  const answers = async (checkout) => ({
    lines: ['cart.js', 'tax.js'].flatMap((file) =>
      checkout.verdicts(file).map(({ actor, session, subagent, model }) => ({ actor, session, subagent, model })),
    ),
    events: (await log(checkout))
      .filter(({ kind }) => kind !== 'instructions')
      .map(({ id, path, outcome, subagent, prompt }) => JSON.stringify([id, path, outcome, subagent, prompt])),
  });
  const [both, recorded] = [await answers(repo), await answers(alone.folder(repo.root))];
  expect(recorded.lines).toEqual(both.lines);
  expect(recorded.events.toSorted()).toEqual(both.events.toSorted());
  expect((await afterSpoolIngest(alone)).map(({ path }) => path)).toContain(repo.path('CLAUDE.md'));
  expect(both.lines.map(({ actor }) => actor)).toEqual(['human', 'claude', 'claude']);
  expect(alone.folder(repo.root).text('why', 'tax.js:1')).toMatch(/Write the tax module/);
  expect(alone.folder(repo.root).text('why', 'tax.js:1')).toMatch(/Add tax/);
  expect(repo.run('doctor').status).toBe(0);
});

test('a failed sed and a subagent’s generator are seen, in a session that keeps no transcript', async () => {
  const repo = start();
  const script = [
    bash("sed -i 's/= 1/= 2/' cart.js && false"),
    agent('Generate', [bash('node gen.js'), 'Done.']),
    bash('mkdir lib && cd lib && seq 2 > ids.txt'),
  ];
  const args = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash', '--no-session-persistence'];
  await claude(repo, 'Raise the rate', script, { args });
  repo.append('cart.js', lines('// checked by hand'));
  expect(repo.owners('cart.js')).toEqual(['claude', 'Dev', 'Dev']);
  expect(repo.verdicts('cart.js')[2]).toMatchObject({ confidence: 'likely', basis: 'watched' });
  // The command names the file but does not spell out its text.
  expect(repo.owners('lib/ids.txt')).toEqual(['claude?', 'claude?']);
  const generated = { actor: 'claude', confidence: 'likely', source: 'hook', subagent: { type: 'general-purpose' } };
  expect(repo.verdicts('table.js')).toMatchObject([generated, generated]);
});

test('a denied call claims nothing and leaves no gap', async () => {
  const repo = start();
  const spool = `${repo.world.storeFolder}/spool`;
  const hasRefusal = () =>
    fs.readdirSync(spool).some((name) => repo.read(`${spool}/${name}`).includes('PostToolBatch'));
  const args = ['--permission-mode', 'acceptEdits', '--no-session-persistence'];
  const waitForHook = () => vi.waitUntil(hasRefusal, 20_000).then(() => undefined);
  await claude(repo, 'Generate', [bash('node gen.js'), waitForHook, 'I may not.'], { args });
  repo.spawn('node', ['gen.js']);
  expect((await log(repo)).filter(({ kind }) => kind === 'shell' || kind === 'gap')).toMatchObject([
    { outcome: 'denied' },
  ]);
  expect(certainty(repo, 'table.js')).toEqual(['human likely', 'human likely']);
});

test('two sessions at once keep to their own lines', async () => {
  const repo = start();
  const [started, done] = ['started', 'done'].map((name) => `${repo.world.home}/${name}`);
  repo.write('../slow.sh', `touch ${started}; until [ -f ${done} ]; do sleep 0.1; done; node gen.js\n`);
  const [first, second] = await Promise.all([
    claude(repo, 'Generate', [bash('sh ../slow.sh')]),
    claude(repo, 'Edit', [
      () => vi.waitUntil(() => fs.existsSync(started), 30_000).then(() => undefined),
      read(repo.path('cart.js')),
      edit(repo.path('cart.js'), 'rate = 1', 'rate = currentRate()'),
      () => fs.writeFileSync(done, ''),
    ]),
  ]);
  expect(repo.verdicts('cart.js').map(({ session }) => session)).toEqual([second.sessionId, null]);
  expect(repo.verdicts('table.js').map(({ session }) => session)).toEqual([first.sessionId, first.sessionId]);
});

test('the pre-commit report has an edit and a generator from the commit’s own message', async () => {
  const repo = start();
  const { calls } = await claude(repo, 'Change and commit', [
    read(repo.path('cart.js')),
    [
      edit(repo.path('cart.js'), 'rate = 1', 'rate = currentRate()'),
      bash('node gen.js && git add table.js && git commit -qam Change'),
    ],
  ]);
  expect(JSON.stringify(calls[2].result)).toMatch(/cart\.js.*table\.js|table\.js.*cart\.js/);
  expect([repo.owners('cart.js'), repo.owners('table.js')]).toEqual([
    ['claude', 'Dev'],
    ['claude?', 'claude?'],
  ]);
});

test('what a background command writes is not passed off as a person’s', async () => {
  const repo = start();
  const background = { ...bash(''), input: { command: 'sleep 1; node gen.js', run_in_background: true } };
  const written = () => vi.waitUntil(() => fs.existsSync(repo.path('table.js')), 20_000).then(() => undefined);
  await claude(repo, 'Generate', [background, written, 'Done.']);
  expect(repo.owners('table.js')).toEqual(['unknown', 'unknown']);
});

test('the work ahead that the end of a turn starts outlives the client', async () => {
  const repo = start();
  const makeDue = () => fs.rmSync(`${repo.world.storeFolder}/archived`);
  await claude(repo, 'Look the rate up', [
    read(repo.path('cart.js')),
    edit(repo.path('cart.js'), '= 1', '= currentRate()'),
    makeDue,
    'Done.',
  ]);
  await vi.waitFor(() => expect(cachedResults(repo.world, 'change')).not.toEqual([]), 30_000);
  expect(repo.owners('cart.js')).toEqual(['claude', 'Dev']);
});

test.each([
  ['ends', 'true'],
  ['is killed during a command', 'kill -9 $CLAUDE_PID'],
])('no secret stays on disk when the client %s', async (_, then) => {
  const repo = start();
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const run = claude(repo, `Use ${token}`, [bash(`node gen.js ${token}; ${then}`)]);
  // The driver reports a client that was killed as a failure.
  await (then === 'true' ? run : run.catch(() => {}));
  const { storeFolder } = repo.world;
  // Sooner than a quiet spool would be archived.
  await vi.waitFor(() => expect(Object.values(filesBelow(storeFolder)).join()).not.toContain(token), 15_000);
  expect(fs.readdirSync(`${storeFolder}/sessions`)).toEqual([]);
  expect(repo.owners('table.js')).toEqual(Array(2).fill(then === 'true' ? 'claude?' : 'unknown'));
});

test('the client rejects settings with a comment, as doctor says', async () => {
  const repo = start();
  repo.append(`${repo.world.claudeFolder}/settings.json`, '// mine\n');
  await claude(repo, 'Generate', [bash('node gen.js')]);
  expect(fs.existsSync(`${repo.world.storeFolder}/spool`)).toBe(false);
  expect(repo.run('doctor').stdout).toContain('Claude Code ignores');
});

test('the hooks that init writes on Windows record too', async () => {
  const repo = start();
  const command = buildRecorderCommand(
    { node: process.execPath, recorder: RECORDER, state: repo.world.storeFolder },
    'win32',
  );
  repo.write(`${repo.world.claudeFolder}/settings.json`, addRecorder('', command).text);
  const { requests } = await claude(repo, 'Generate', [bash('node gen.js')], { env: { CC_BLAME_HOME: '' } });
  expect(JSON.stringify(requests)).not.toMatch(/cc-blame|recorder\.cjs|hook (?:success|error)/);
  expect(repo.owners('table.js')).toEqual(['claude?', 'claude?']);
});
