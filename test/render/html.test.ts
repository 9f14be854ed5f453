import fs from 'node:fs';
import { expect, test } from 'vitest';
import { onWindows } from '../support/platform.mjs';
import { buildShop } from '../support/shop.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';

const dataOf = (html) => JSON.parse(/id="data">(.*)<\/script>/.exec(html)[1]);

test('a page holds the folder’s files and prompts, says so, and is private to the user', () => {
  const repo = buildShop();
  expect(repo.text('--html', 'blame.html')).toMatch(/^Wrote blame\.html\. It contains 4 files.* prompts; --no-prompts/);
  const { files, hasPrompts, texts } = dataOf(repo.read('blame.html'));
  expect(files.map(({ path }) => path)).toEqual(['CLAUDE.md', 'src/cart.js', 'src/tax.js', 'test/tax.test.js']);
  expect(hasPrompts).toBe(true);
  expect(texts).toEqual(expect.arrayContaining(['add tax to the total', 'Write a test for tax()']));
  if (!onWindows) expect(fs.statSync(repo.path('blame.html')).mode & 0o777).toBe(0o600);
  expect(dataOf(repo.text('--html', '-', '--rev', 'HEAD~', 'src')).files).toMatchObject([{ path: 'src/cart.js' }]);
});

test('a page that is made from remembered choices is the same, and shows words that are said later', () => {
  const repo = new World().repository();
  const session = repo
    .claude('add the rate')
    .tell('I will write rate.js.')
    .write('rate.js', lines('const taxRate = 0.2;'));
  const textsOf = () => dataOf(repo.text('--html', '-')).texts;
  const first = textsOf();
  expect([first, textsOf()]).toEqual([expect.arrayContaining(['add the rate', 'I will write rate.js.']), first]);
  session.tell('The taxRate is in place.').prompt('thanks');
  expect(textsOf()).toContain('The taxRate is in place.');
});

test('--no-prompts leaves out prompts, titles, tasks and commands, also those of an earlier page', () => {
  const repo = buildShop();
  repo.claude('note the rate').bash("echo 'The rate is twenty per cent.' > NOTES.md # a private remark");
  const said = ['add tax to the total', 'Sold-out items', 'Write a test for', 'note the rate', 'a private remark'];
  repo.text('--html', 'first.html');
  expect(said.filter((text) => repo.read('first.html').includes(text))).toEqual(said);
  const html = repo.text('--html', '-', '--no-prompts');
  expect(said.filter((text) => html.includes(text))).toEqual([]);
  expect(dataOf(html).hasPrompts).toBe(false);
  expect(repo.text('--no-prompts', 'src/cart.js') + repo.text('report', '--no-prompts')).not.toContain('skip sold-out');
});

test('the text of secret files stays out, even when they are named, and tokens in code are redacted', () => {
  const token = `ghp_${'a1B2'.repeat(9)}`;
  const repo = new World().repository({ 'keys/site.pem': lines('pem-body'), 'api.js': lines(`call('${token}');`) });
  repo.claude().write('.env', lines('MODE=env-body'));
  for (const paths of [[], ['.env', 'keys/site.pem', 'api.js']]) {
    const { stdout, stderr } = repo.ask('--html', '-', ...paths);
    expect(['pem-body', 'env-body', token].filter((text) => stdout.includes(text))).toEqual([]);
    expect(stdout).toContain("call('[redacted]');");
    expect(stderr).toContain('2 files that may hold secrets: .env, keys/site.pem');
  }
});

test('only an earlier page is overwritten', () => {
  const repo = new World().repository({ 'src/a.js': lines('one'), 'index.html': lines('<!doctype html>') });
  for (const [args, cause] of [
    [['src/a.js'], 'left alone'],
    [['index.html'], 'left alone'],
    [['src'], 'is a folder'],
    [['missing/page.html'], 'cannot write'],
    [['--no-prompts', 'src'], 'in place of a name'],
  ]) {
    expect(repo.ask('--html', ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  }
  expect(repo.git('status', '--short')).toBe('');
  repo.text('--html', 'page.html');
  repo.text('--html', 'page.html', 'src');
  expect(dataOf(repo.read('page.html')).files).toHaveLength(1);
});

test('a page is written while a tracked file is deleted', () => {
  const repo = new World().repository({ 'a.js': lines('one'), 'gone.js': lines('two') });
  fs.rmSync(repo.path('gone.js'));
  const { files } = dataOf(repo.text('--html', '-'));
  expect(files.map(({ path }) => path)).toEqual(repo.json('.').files.map(({ path }) => path));
  expect(files[0].path).toBe('a.js');
});

test('an untracked file is in a page only if an agent touched it or it is named', () => {
  const repo = new World().repository({ 'src/a.js': lines('one') });
  repo.claude().write('src/new.js', lines('export const fresh = makeSomethingNew();'));
  for (const file of ['src/staged.js', 'src/notes.txt', 'drafts/letter.txt']) repo.write(file, lines('my own words'));
  repo.git('add', 'src/staged.js');
  const pathsIn = (...paths) => dataOf(repo.text('--html', '-', ...paths)).files.map(({ path }) => path);
  expect(pathsIn()).toEqual(['src/a.js', 'src/new.js', 'src/staged.js']);
  expect(pathsIn('drafts', 'src/notes.txt')).toEqual(['src/notes.txt']);
  expect(pathsIn('src/notes.txt', 'src')).toContain('src/notes.txt');
  expect(repo.ask('--html', '-').stderr).toContain('left out 2 untracked files that no agent touched');
});

test.skipIf(onWindows)('a page with prompts is private over an earlier one, and when the shell redirects it', () => {
  const repo = buildShop();
  const script = 'umask 022; "$@" --html a.html --no-prompts; "$@" --html a.html; "$@" --html - > b.html';
  expect(repo.spawn('sh', ['-ec', script, 'sh', process.execPath, LAUNCHER]).status).toBe(0);
  expect(['a.html', 'b.html'].map((page) => fs.statSync(repo.path(page)).mode & 0o777)).toEqual([0o600, 0o600]);
});

test('a page holds no earlier words of a session that cannot explain one of its lines', () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  const session = repo.claude('draft a letter to my landlord about the broken heating');
  session.tell('Dear landlord, it is cold.').prompt('invoices should carry the reduced rate for books');
  session.tell('I could add reducedRate to rates.js. Shall I?').prompt('yes');
  session.write('rates.js', lines('export const reducedRate = lookUpRate(books);'));
  const html = repo.text('--html', '-');
  expect(['I could add reducedRate', 'landlord'].filter((text) => html.includes(text))).toEqual([
    'I could add reducedRate',
  ]);
});
