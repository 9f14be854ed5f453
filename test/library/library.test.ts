import fs from 'node:fs';
import { createRequire } from 'node:module';
import { beforeAll, expect, test } from 'vitest';
import { buildShop } from '../support/shop.mjs';
import { ANA, lines, World } from '../support/world.mjs';

const require = createRequire(import.meta.url);
const { blame, why, report } = require('cc-blame');
let repo, here;

beforeAll(() => {
  repo = buildShop();
  here = { cwd: repo.root, env: repo.world.env };
});

/** Runs a program of the caller's, which has the library as `library`. */
function runCaller(code) {
  const program = `const library = require(${JSON.stringify(require.resolve('cc-blame'))}); (async () => { ${code} })()`;
  const { status, stdout, stderr } = repo.spawn(process.execPath, ['-e', program], { timeout: 100_000 });
  return { status, stdout, stderr };
}

test('each function resolves to what its command prints', async () => {
  const file = 'src/cart.js';
  const answers = [
    [() => blame([file, 'test'], here), [file, 'test']],
    [() => blame(file, { ...here, rev: 'HEAD', lines: ['1,3'] }), [file, '--rev', 'HEAD', '-L1,3']],
    [() => blame('cart.js', { ...here, cwd: repo.path('src'), session: 'last' }), [file, '--session', 'last']],
    [() => blame(file, { ...here, contents: repo.read('src/tax.js') }), [file, '--contents', 'src/tax.js']],
    [() => why([`${file}:8`, 'src/tax.js:1-2'], here), ['why', `${file}:8`, 'src/tax.js:1-2']],
    [() => report({ ...here, paths: ['src'], session: 'last' }), ['report', '--session', 'last', '--', 'src']],
    [() => report({ ...here, range: 'HEAD' }), ['report', 'HEAD']],
    [
      () => report({ ...here, since: '2001-01-01T00:00Z', by: 'agent' }),
      ['report', '--since=2001-01-01T00:00Z', '--by=agent'],
    ],
    [() => why(`${file}:8`, { ...here, prompts: false }), ['why', `${file}:8`, '--no-prompts']],
  ];
  // A text that is not saved is dated now.
  const undated = (json, args) => (args.includes('--contents') ? json.totals : json);
  for (const [call, args] of answers)
    expect(undated(await call(), args), args.join(' ')).toStrictEqual(undated(repo.json(...args), args));
});

test('why takes a trace', async () => {
  const { frames } = await why({ trace: 'Error\n    at total (/srv/app/src/cart.js:8:3)' }, here);
  expect(frames).toMatchObject([{ path: 'src/cart.js', line: 8, status: 'found' }]);
});

test("an error has the command's message and hint", async () => {
  for (const [call, args] of [
    [() => blame('gone.js', here), ['gone.js']],
    [() => why('src/cart.js', here), ['why', 'src/cart.js']],
    [() => report({ ...here, range: 'HEAD', staged: true }), ['report', 'HEAD', '--staged']],
    [() => report({ ...here, range: '' }), ['report', '']],
    [() => report({ ...here, since: '2002-01-01', until: 'soon' }), ['report', '--until', 'soon']],
  ]) {
    const { message, hint } = await call().catch((error) => error);
    expect(`cc-blame: ${message}\n${hint}\n`).toBe(repo.ask(...args).stderr);
  }
});

test('a wrong argument is named', async () => {
  await expect(blame('.', { ...here, revision: 'HEAD' })).rejects.toThrow("unknown option 'revision'");
  await expect(blame('.', { ...here, lines: '1,3' })).rejects.toThrow("option 'lines' must be Array");
  await expect(blame(here)).rejects.toThrow('the first argument');
  await expect(report({ ...here, by: 'month', staged: true })).rejects.toThrow("unknown option 'staged'");
  await expect(report({ ...here, since: 'today', until: '2001-01-01' })).rejects.toThrow('is after');
  await expect(report({ ...here, cwd: repo.path('gone') })).rejects.toThrow('is not a folder');
});

test('cwd may be a link to a folder', async () => {
  const link = `${repo.root}-link`;
  fs.symlinkSync(repo.root, link, 'junction');
  expect(await blame('src/cart.js', { ...here, cwd: link })).toStrictEqual(await blame('src/cart.js', here));
});

test('calls at the same time each get their own environment and warnings', async () => {
  const other = new World({ user: ANA }).repository({ 'a.js': lines('one();') });
  other.append('a.js', lines('two();'));
  other.commit();
  const thin = other.world.clone(other, 'thin', '--depth=1');
  for (const each of [other, thin]) each.append('a.js', lines('three();'));
  const ask = async ({ root }, env) => {
    const warnings = [];
    const { files } = await blame('a.js', { cwd: root, env, onWarning: (text) => warnings.push(text) });
    return [files[0].lastTouched.author.name, ...warnings];
  };
  const { env } = other.world;
  expect(await Promise.all([ask(other, env), ask(thin, env), ask(other, repo.world.env)])).toEqual([
    ['Ana Ruiz'],
    ['Ana Ruiz', expect.stringContaining('shallow')],
    ['Dev'],
  ]);
});

test('a signal rejects its call with its reason, and no other', async () => {
  const controller = new AbortController();
  const [aborted, kept] = [blame('.', { ...here, signal: controller.signal }), blame('.', here)];
  controller.abort(new Error('Enough'));
  await expect(aborted).rejects.toThrow('Enough');
  await expect(report({ ...here, signal: controller.signal })).rejects.toThrow('Enough');
  expect(await kept).toEqual(repo.json('.'));
});

test.runIf(fs.existsSync('/proc/self/fd'))('it prints nothing, leaves no file open, and lets its caller exit', () => {
  const result = runCaller(`
    const fs = require('node:fs');
    const target = (name) => { try { return fs.readlinkSync('/proc/self/fd/' + name); } catch { return ''; } };
    const open = () => fs.readdirSync('/proc/self/fd').filter((name) => target(name).includes('.db')).length;
    const { signal } = new AbortController();
    await Promise.all(Array.from({ length: 12 }, () => library.blame('src/tax.js', { signal })));
    for (const CALL of 'ab') await library.report({ env: { ...process.env, CALL } });
    await library.blame('gone.js').catch(() => {});
    const during = open();
    for (let tries = 0; open() && tries < 300; tries++) await new Promise((resolve) => setTimeout(resolve, 100));
    console.log(during > 0, open());
    await library.blame('src/tax.js');
    console.log(process.getActiveResourcesInfo().filter((name) => name !== 'PipeWrap'));`);
  expect(result).toEqual({ status: 0, stdout: 'true 0\n[]\n', stderr: '' });
});

test('the caller may exit during a call', () => {
  const result = runCaller(`await library.blame('src/tax.js'); library.blame('.'); setTimeout(process.exit, 5, 3);`);
  expect(result).toEqual({ status: 3, stdout: '', stderr: '' });
});
