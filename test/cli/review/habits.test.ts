import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CART, claudeSkipsSoldOut, NOTE, shop, TAX } from '../../support/cart.mjs';
import { hasTerminal, onTerminal } from '../../support/terminal.mjs';
import { ANA, lines } from '../../support/world.mjs';

const failure = (text) => ({ status: 2, stdout: '', stderr: expect.stringContaining(text) });
const actorsIn = ({ files }) => files[0].ranges.flatMap(({ start, end, actor }) => Array(end - start + 1).fill(actor));

test('a revision may stand before the file, unless a path has its name', () => {
  const repo = shop();
  repo.git('tag', 'v1');
  claudeSkipsSoldOut(repo);
  repo.commit();
  const old = repo.json('--rev', 'v1', 'cart.js');
  expect(actorsIn(old)).not.toContain('claude');
  expect(repo.json('v1', 'cart.js')).toEqual(old);
  expect(repo.json('HEAD~', '--', 'cart.js')).toEqual(old);
  expect(repo.ask('--', 'v1', 'cart.js')).toMatchObject(failure('no such file or folder: v1'));
  expect(repo.ask('v9', '--', 'cart.js')).toMatchObject(failure("'v9' is neither a path nor a commit"));
  expect(repo.ask('v1..HEAD', '--', 'cart.js')).toMatchObject(failure('cc-blame report RANGE'));

  repo.write('v1', TAX);
  repo.commit();
  const paths = () => repo.json('v1', '--', 'cart.js').files.map(({ path }) => path);
  expect(paths()).toEqual(['v1', 'cart.js']);
  repo.git('rm', '-q', 'v1');
  repo.commit();
  expect(paths()).toEqual(['v1', 'cart.js']);
});

test('--contents judges other text in place of the file', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  const onDisk = actorsIn(repo.json('cart.js'));
  const input = lines(NOTE) + repo.read('cart.js');
  repo.write('../buffer.js', input);
  expect(actorsIn(repo.json('--contents', '../buffer.js', 'cart.js'))).toEqual(['human', ...onDisk]);
  const piped = (...args) => repo.askWith({ input }, '--contents', '-', ...args).stdout;
  expect(actorsIn(JSON.parse(piped('--json', '--', 'cart.js')))).toEqual(['human', ...onDisk]);
  expect(piped('--line-porcelain', '-L1,1', 'cart.js')).toContain(`\t${NOTE}\n`);
  expect(actorsIn(repo.json('cart.js'))).toEqual(onDisk);
  expect(repo.ask('--contents', 'nope.js', 'cart.js')).toMatchObject(failure("cannot read 'nope.js'"));
  expect(repo.ask('--contents', 'cart.js', '.')).toMatchObject(failure('one file'));
});

test('FILE:LINE is why, unless a file has that name', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  expect(repo.json('cart.js:4')).toEqual(repo.json('why', 'cart.js:4'));
  expect(repo.ask('cart.js:400')).toMatchObject(failure('cart.js has only'));
  repo.write('cart.js:4', TAX);
  expect(repo.json('cart.js:4').files[0].path).toBe('cart.js:4');
});

test('-M takes a score, as in git', () => {
  const repo = shop({ 'cart.js': TAX + CART });
  const first = repo.git('rev-parse', 'HEAD');
  repo.write('cart.js', CART + TAX);
  repo.commit('Move', ANA);
  const gits = (flag) => repo.git('blame', '-l', '--root', flag, 'cart.js').match(/^\w+/gm);
  const commits = (flag) => repo.verdicts('cart.js', flag).map(({ commit }) => commit);
  expect(new Set(commits('-M20'))).toEqual(new Set([first]));
  expect(commits('-M500')).toEqual(gits('-M500'));
  expect(commits('-M500')).not.toEqual(commits('-M20'));
  expect(commits('-C40')).toEqual(gits('-C40'));
});

test("options may stand before a command's name, unless a path has that name", () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  const json = (...args) => JSON.parse(repo.text('--json', ...args));
  expect(json('report')).toEqual(repo.json('report'));
  expect(json('--grep', 'log', 'history', 'cart.js').grep).toBe('log');
  expect(repo.ask('--json', '--', 'report')).toMatchObject(failure('no such file'));
  repo.text('--html', 'report');
  expect(json('report').files[0].path).toBe('report');
  repo.commit();
  fs.rmSync(repo.path('report'));
  expect(json('report').files[0]).toMatchObject({ path: 'report', kind: 'deleted' });
});

test("--session shows only that session's lines", () => {
  const repo = shop({ 'docs/a.md': lines(NOTE) });
  const first = claudeSkipsSoldOut(repo);
  repo.commit();
  repo.claude().write('tax.js', TAX);
  const { files } = repo.json('--session', first.id.slice(0, 8), '.');
  expect(files).toMatchObject([{ path: 'cart.js', ranges: [{ start: 4, end: 4, session: first.id }] }]);
  const text = repo.text('--session', 'last', '.');
  expect(text).toContain('5 lines in 1 file');
  expect(text).toContain(TAX.split('\n')[0]);
  expect(text).not.toContain('cart.js');
  expect(repo.text('--session', 'last', 'cart.js')).toContain('has no lines there');
  expect(repo.ask('--session', 'zzz', 'cart.js')).toMatchObject(failure("no session starts with 'zzz'"));
});

test.runIf(hasTerminal)('a terminal gets a large tree by folder, and a pipe gets every file', () => {
  const names = Array.from({ length: 102 }, (_, index) => `${['src/cart', 'src/tax', 'docs'][index % 3]}/${index}.txt`);
  const repo = shop(Object.fromEntries(names.map((name) => [name, lines(name)])));
  repo.claude().write('src/tax/rates.js', TAX);
  const rows = onTerminal(repo, ['.'], { env: { NO_COLOR: '1' } }).match(/^│ [^│]+│ +\d+ /gm);
  expect(rows.map((row) => row.match(/[^│ ]+/g).join(' '))).toEqual([
    './ (files only) 7',
    'docs/ 34',
    'src/cart/ 34',
    'src/tax/ 39',
    'Total 114',
  ]);
  expect(repo.text('.')).toContain('docs/101.txt');
});
