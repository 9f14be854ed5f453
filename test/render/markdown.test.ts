import fs from 'node:fs';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { findWebUrl } from '../../src/git/remote/web-url.ts';
import { buildShop } from '../support/shop.mjs';
import { lines, World } from '../support/world.mjs';

const markdown = (repo, ...args) => repo.text('report', '--format', 'markdown', ...args);

test('a range has totals, what to read first, files in that order, linked lines and sessions', () => {
  const repo = buildShop();
  const end = repo.commit('Skip sold-out items');
  repo.git('remote', 'add', 'origin', 'https://dev:hunter2@example.com/acme/shop.git');
  const text = markdown(repo, 'HEAD~2..HEAD', '--with-prompts');
  expect(text.replaceAll(`https://example.com/acme/shop/blob/${end}/`, '').split('\n')).toEqual([
    '### Who wrote `HEAD~2..HEAD`',
    '',
    '**Claude touched 3 of 3 files.** New lines: Claude 88% · people 12%.',
    '',
    '**Read first**',
    '',
    '- `src/cart.js`: Claude rewrote 1 line by `Ana Ruiz`',
    '',
    '| File | Claude | People | Claude’s line numbers |',
    '| :-- | --: | --: | :-- |',
    '| **Total** | +7 −1 | +1 |  |',
    '| [`src/cart.js`](src/cart.js?plain=1) | +3 −1 | +1 | [1](src/cart.js?plain=1#L1), [5](src/cart.js?plain=1#L5), [8](src/cart.js?plain=1#L8) |',
    '| [`src/tax.js`](src/tax.js?plain=1) (new) | +2 |  | [1–2](src/tax.js?plain=1#L1-L2) |',
    '| [`test/tax.test.js`](test/tax.test.js?plain=1) (new) | +2 |  | [1–2](test/tax.test.js?plain=1#L1-L2) |',
    '',
    '| Session | Added | Model | What for |',
    '| :-- | --: | :-- | :-- |',
    '| `Claude a7ba2a9c` | 6 lines | `claude-opus-5-6` | `"add tax to the total"` |',
    '| `Claude 5e19c0d2` | 1 line | `claude-opus-5-6` | `"skip sold-out items"` |',
    '',
    expect.stringContaining('By cc-blame.'),
    '',
  ]);
  const plain = markdown(repo, 'HEAD~2..HEAD');
  expect(plain).toContain('| `Claude 5e19c0d2` | 1 line | `claude-opus-5-6` | `Skip sold-out items` |');
  expect(plain).not.toContain('to the total');
  expect(markdown(repo, 'HEAD~2..HEAD', '--no-prompts')).toBe(plain);
  expect(repo.ask('report', '--with-prompts', '--no-prompts').stderr).toContain('cannot be used with');
  expect(markdown(repo, 'HEAD..HEAD')).toContain('No changes.');
});

test("links to GitLab have GitLab's form", () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  repo.claude().write('tax.js', lines('export const RATE = lookUpRate();', 'export const tax = (sum) => sum * RATE;'));
  const end = repo.commit();
  repo.git('remote', 'add', 'origin', 'git@gitlab.example.com:acme/web/shop.git');
  expect(markdown(repo, 'HEAD')).toContain(
    `(https://gitlab.example.com/acme/web/shop/-/blob/${end}/tax.js?plain=1#L1-2)`,
  );
  repo.git('config', 'cc-blame.webUrl', 'https://code.example.com/acme/shop/-');
  expect(markdown(repo, 'HEAD')).toContain(`(https://code.example.com/acme/shop/-/blob/${end}/tax.js?plain=1#L1-2)`);
  repo.git('config', 'cc-blame.webUrl', 'https://github.com/acme/gitlab');
  expect(markdown(repo, 'HEAD')).toContain(`(https://github.com/acme/gitlab/blob/${end}/tax.js?plain=1#L1-L2)`);
});

test('guesses are marked, and without a web address nothing is linked', () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  repo.append('a.js', lines('two', 'three'));
  repo.commit('Count on\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  const text = markdown(repo, 'HEAD');
  expect(text).toContain('| File | Probably Claude |');
  expect(text).toContain('| `a.js` | +2 | 2–3 (probably) |');
});

test('prompts, paths and names stay text', () => {
  const nasty = '`` <img src=x> [a](b) **c** | \\| @team #1 www.example.com &amp; `';
  const repo = new World().repository({ 'a.js': lines('one') });
  repo.git('remote', 'add', 'origin', 'git@example.com:acme/shop.git');
  const path = `${nasty})\n# heading.js`;
  repo.claude(`${nasty}\n\n# heading`).write(path, lines('export const fresh = makeSomethingNew();'));
  repo.commit();
  repo.append('a.js', lines('two'));
  repo.commit(`${nasty}\n\nCo-Authored-By: Claude <noreply@anthropic.com>`, {
    name: 'a|`b`@team',
    email: 'b@example.com',
  });

  const parser = new MarkdownIt({ html: true, linkify: true });
  const tokens = parser.parse(markdown(repo, 'HEAD~2..HEAD', '--with-prompts'), {});
  const inline = tokens.flatMap(({ children }) => children ?? []);
  const contents = (type) => inline.filter((token) => token.type === type).map(({ content }) => content);
  expect(contents('code_inline')).toEqual(
    expect.arrayContaining([
      path.replace('\n', '\\x0a'),
      `"${nasty} # heading"`,
      nasty,
      "probably a|`b`@team's Claude",
    ]),
  );
  expect(contents('text').join()).not.toMatch(/@team|#1|www|heading/);
  expect(contents('html_inline')).toEqual(['<sub>', '</sub>']);
  expect(tokens.filter(({ type }) => type === 'heading_open')).toHaveLength(1);
  const linked = inline.filter(({ type }) => type === 'link_open').map((token) => new URL(token.attrGet('href')));
  expect(new Set(linked.map(({ pathname }) => decodeURIComponent(pathname.split('/').at(-1))))).toEqual(
    new Set([path, 'a.js']),
  );
});

test('a large change fits a GitHub comment, folds its table away and counts the rest', () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  repo.git('remote', 'add', 'origin', 'https://example.com/acme/shop');
  for (let index = 0; index < 200; index++) fs.writeFileSync(repo.path(`${'é'.repeat(100)}${index}`), `${index}\n`);
  repo.commit('Many\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  for (const name of ['b.js', 'c.js', 'd.js']) repo.write(name, lines('by hand'));
  repo.commit();
  const text = markdown(repo, 'HEAD~2..HEAD');
  expect(Buffer.byteLength(text)).toBeLessThan(65_536);
  const rows = text.split('\n').filter((row) => row.startsWith('| ['));
  expect(text).toMatch(/<details><summary>203 files<\/summary>\n\n\| File .*\n\n<\/details>/s);
  expect(text).toContain(`And ${200 - rows.length} more files`);
  expect(text).toContain('| **Total** | +200 | +3 |');
  expect(text).toContain('| 3 other files |  | +3 |');
});

test.each([
  ['git@example.com:acme/shop.git', 'https://example.com/acme/shop'],
  ['ssh://git@example.com:2222/acme/shop.git', 'https://example.com/acme/shop'],
  ['https://token@example.com:8443/acme/shop/?key=1', 'https://example.com:8443/acme/shop'],
  ['work:acme/shop.git', null],
  ['/srv/git/shop.git', null],
  ['C:\\git\\shop', null],
  ['file:///srv/git/shop.git', null],
])('the remote %s has the home page %s', (remote, page) => {
  expect(findWebUrl(new Map([['remote.origin.url', [remote]]]))).toBe(page);
});

test('cc-blame.webUrl beats the remote, turns links off when empty, and has to be an address', () => {
  const withSetting = (value) =>
    findWebUrl(new Map(Object.entries({ 'remote.origin.url': ['https://example.com/a'], 'cc-blame.weburl': [value] })));
  expect(withSetting('https://example.org/b/')).toBe('https://example.org/b');
  expect(withSetting('')).toBeNull();
  expect(() => withSetting('shop')).toThrow('not a web address');
});
