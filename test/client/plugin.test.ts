import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { afterSpoolIngest } from '../support/hooks.mjs';
import { storeOf } from '../support/store.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';
import { BINARY, bash, claude, edit, read, tool } from './client.mjs';

const root = path.join(LAUNCHER, '../..');
const GENERATOR = `require('fs').writeFileSync(process.argv[2], \`export const made = \${2 + 3};\\n\`);\n`;
const GUARD = 'if (price < 0) throw new RangeError("refunds go elsewhere");';
let repo, installed;

function plugin(...args) {
  const env = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', DISABLE_AUTOUPDATER: '1' };
  const { status, stdout, stderr } = repo.spawn(BINARY, ['plugin', ...args], { env });
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

const recorderFindings = () =>
  JSON.parse(repo.run('doctor', '--json').stdout)
    .findings.filter(({ topic }) => topic === 'recorder')
    .map(({ status, text }) => `${status}: ${text}`);

/** The packed tarball, laid out as a global install. There is no network here, so its dependency is copied. */
beforeAll(() => {
  const world = new World({ start: null });
  repo = world.repository({ 'cart.js': lines('const total = price * rate;'), 'gen.js': GENERATOR });
  const source = world.folder('source');
  const manifest = JSON.parse(fs.readFileSync(`${root}/package.json`, 'utf8'));
  // From a copy with no scripts, since `prepare` would rebuild dist/ under the other tests.
  for (const part of manifest.files.filter((name) => !name.includes('*')))
    fs.cpSync(`${root}/${part}`, source.path(part), { recursive: true });
  source.write('package.json', JSON.stringify({ ...manifest, scripts: {} }));
  const tarball = source.spawn('npm', ['pack', '--silent', '--offline']).stdout.trim();
  installed = world.folder('lib/node_modules/cc-blame').root;
  execFileSync('tar', ['-xzf', source.path(tarball), '-C', installed, '--strip-components=1']);
  for (const name of ['@photostructure/sqlite', 'node-gyp-build'])
    fs.cpSync(`${root}/node_modules/${name}`, `${installed}/node_modules/${name}`, { recursive: true });
  plugin('marketplace', 'add', installed);
  plugin('install', 'cc-blame@cc-blame');
});

test('the client finds the plugin and its marketplace valid', () => {
  for (const file of ['plugin.json', 'marketplace.json'])
    expect(plugin('validate', '--strict', `${installed}/.claude-plugin/${file}`)).toMatch(/passed/);
});

test('the plugin alone records, and a later session uses the skill to ask why', async () => {
  const cart = repo.path('cart.js');
  await claude(repo, 'Refuse negative prices', [
    read(cart),
    edit(cart, 'const', `${GUARD}\nconst`),
    bash('node gen.js a.js'),
  ]);
  expect(repo.verdicts('a.js')).toMatchObject([{ actor: 'claude', source: 'hook' }]);
  expect(recorderFindings()).toEqual([
    expect.stringMatching(/^ok: The plugin .* runs the recorder/),
    expect.stringMatching(/^ok: It last fired/),
  ]);

  const script = [tool('mcp__plugin_cc-blame_blame__why', { path: cart, line: 1 })];
  const { calls, requests } = await claude(repo, '/cc-blame:why who wrote the guard?', script);
  expect(JSON.stringify(requests)).toContain('if there is one: who wrote the guard?');
  expect(calls[0].isError).toBe(false);
  expect(JSON.stringify(calls[0].result)).toMatch(/Claude wrote this line.*> Prompt +Refuse negative prices/);
});

test('with init as well, nothing is recorded twice, and doctor knows both', async () => {
  repo.text('init', '--yes');
  const spool = `${repo.world.storeFolder}/spool`;
  // The lock keeps the earlier sessions' background archiving from emptying the spool before the test has looked.
  const store = storeOf(repo.world);
  store.exec('BEGIN IMMEDIATE');
  let records;
  const look = () => {
    records = fs.readdirSync(spool).map((name) => JSON.parse(fs.readFileSync(`${spool}/${name}`, 'utf8')).hook);
    store.exec('ROLLBACK');
  };
  await claude(repo, 'Generate it', [bash('node gen.js b.js'), look]);
  const ofCall = records.filter(({ tool_name }) => tool_name === 'Bash').map((hook) => hook.hook_event_name);
  expect(ofCall.sort()).toEqual(['PostToolUse', 'PreToolUse']);
  expect(repo.verdicts('b.js')).toMatchObject([{ actor: 'claude', source: 'hook' }]);
  expect((await afterSpoolIngest(repo.world)).filter(({ kind }) => kind === 'gap')).toEqual([]);
  expect(recorderFindings().join('\n')).toMatch(/^ok: The recorder is installed.*\nok: The plugin .* leaves recording/);

  expect(repo.text('uninstall', '--yes')).toContain('claude plugin uninstall cc-blame@cc-blame');
  plugin('uninstall', 'cc-blame@cc-blame');
  expect(recorderFindings()).toEqual([expect.stringMatching(/^problem: The recorder is not installed/)]);
  expect(repo.verdicts('a.js')).toMatchObject([{ actor: 'claude' }]);
});

test('doctor finds that a plugin from a clone that was never built records nothing', () => {
  repo = new World({ start: null }).repository();
  const clone = repo.world.folder('clone');
  for (const part of ['.claude-plugin', 'bin', 'plugin'])
    fs.cpSync(`${root}/${part}`, clone.path(part), { recursive: true });
  plugin('marketplace', 'add', clone.root);
  plugin('install', 'cc-blame@cc-blame');
  expect(recorderFindings()).toEqual([expect.stringMatching(/^problem: The plugin .* has no hooks file/)]);
});
