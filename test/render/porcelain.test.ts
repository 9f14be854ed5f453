import fs from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { onWindows } from '../support/platform.mjs';
import { ANA, LAUNCHER, lines, World } from '../support/world.mjs';

const BOT = { name: 'dependabot[bot]', email: '49699333+dependabot[bot]@users.noreply.github.com' };
const CLAUDE = { name: 'Claude', email: 'noreply@anthropic.com' };

/** Each line's record, as an object of its headers and `text`. */
function records(repo, ...args) {
  return [...repo.text('--line-porcelain', ...args).matchAll(/^(\w+) \d+ \d+.*\n((?:[^\t].*\n)*)\t(.*)\n/gm)].map(
    ([, commit, headers, text]) => ({
      commit,
      text,
      ...Object.fromEntries([...headers.matchAll(/^(\S+) ?(.*)$/gm)].map((header) => header.slice(1))),
    }),
  );
}

describe('with no evidence, the output is git’s byte for byte', () => {
  let repo;
  beforeAll(() => {
    repo = new World().repository({ 'old.js': lines('one', 'two', 'three', 'four', 'five'), 'empty.txt': '' });
    repo.write('src/café "1".txt', Buffer.from('caf\xe9\r\nno newline \xff', 'latin1'));
    repo.write('logo.png', Buffer.from([0x89, 0, 10, 9, 1, 2]));
    repo.write('notes.up', lines('filtered'));
    repo.write('.gitattributes', lines('*.up diff=upper'));
    repo.git('config', 'diff.upper.textconv', 'tr a-z A-Z <');
    repo.replace('old.js', 'two', '  two');
    repo.commit('Indent', { name: 'Zoë Müller', email: 'zoe@example.com' });
    repo.git('mv', 'old.js', 'new.js');
    repo.append('new.js', lines('bumped'));
    repo.commit('Bump', BOT);
    repo.append('new.js', lines('by a Claude author'));
    repo.commit('More', CLAUDE);
    repo.append('new.js', lines('not committed'));
  });

  // Git stamps uncommitted lines with the time of the call.
  const bytesOf = (program, args, cwd) => {
    const { status, stdout } = repo.spawn(program, args, { encoding: 'latin1', cwd });
    expect(status).toBe(0);
    return stdout.replace(/(?<=<not\.committed\.yet>\n\w+-time )\d+/g, 'now');
  };

  test.each([
    ['a rename, bot authors and an uncommitted line', ['new.js']],
    ['Latin-1, CRLF and a quoted name', ['src/café "1".txt']],
    ['from a subfolder', ['../new.js'], undefined, 'src'],
    ['-L', ['-L', '2,3', '-L', '/bumped/,+3', 'new.js']],
    ['-w -M -C', ['-w', '-M', '-C', 'new.js']],
    ['--rev', ['--rev', 'HEAD~3', 'old.js'], ['HEAD~3', '--', 'old.js']],
    ['a binary file', ['logo.png']],
    ['an empty file', ['empty.txt']],
    ['a textconv filter', ['notes.up']],
  ])('%s', (_, args, gitArgs = args, cwd = '.') => {
    const ours = bytesOf(process.execPath, [LAUNCHER, '--line-porcelain', ...args], cwd);
    expect(ours).toBe(bytesOf('git', ['blame', '--line-porcelain', ...gitArgs], cwd));
  });

  test('core.quotePath turned off', () => {
    repo.git('config', 'core.quotePath', 'false');
    expect(repo.text('--line-porcelain', 'src/café "1".txt')).toContain('filename "src/café \\"1\\".txt"\n');
  });
});

test('Claude is the author of its lines, and the other headers stay git’s', () => {
  const repo = new World().repository();
  repo.write('cart.js', lines('export const items = [];'));
  repo.commit('Start', ANA);
  const total = 'export const total = () => items.reduce(addPrice, 0);';
  const { id } = repo.claude('add a total').edit('cart.js', '[];\n', `[];\n${total}\n`);
  const commit = repo.commit('Add a total');
  repo.append('cart.js', lines('export const guessed = true;'));
  repo.commit('Guess\n\nCo-Authored-By: Claude <noreply@anthropic.com>', ANA);
  repo.claude().edit('cart.js', 'true;\n', 'true;\nexport const clear = () => items.splice(0);\n');
  repo.append('cart.js', lines('// by hand'));

  const all = records(repo, 'cart.js');
  expect(all.map(({ author }) => author)).toEqual(['Ana Ruiz', 'Claude', 'Claude?', 'Claude', 'Not Committed Yet']);
  expect(all[1]).toMatchObject({
    commit,
    text: total,
    'author-mail': '<noreply@anthropic.com>',
    committer: 'Dev',
    summary: 'Add a total',
    filename: 'cart.js',
    'cc-blame-actor': 'claude',
    'cc-blame-confidence': 'certain',
    'cc-blame-source': 'transcript',
    'cc-blame-session': id,
    'cc-blame-git-author': 'Dev <dev@example.com>',
  });
  expect(Object.keys(all[1]).at(-1)).toBe('filename');
  expect(records(repo, '-L', '3,3', 'cart.js')).toMatchObject([{ author: 'Claude?', 'cc-blame-source': 'commit' }]);
});

test('a line that a person altered names both', () => {
  const repo = new World().repository({ 'README.md': lines('Shop') });
  const code = lines(
    'const basePrice = lookUpPrice(item);',
    'const taxed = applyTax(basePrice, 0.2);',
    'sendReceipt(customer, taxed);',
  );
  repo.claude().write('pay.js', code);
  repo.replace('pay.js', '0.2', '0.25');
  repo.commit();
  expect(records(repo, 'pay.js').map(({ author }) => author)).toEqual(['Claude', 'Claude + Dev?', 'Claude']);
});

test.skipIf(onWindows)('an untracked file, which git refuses, is answered in the same form', () => {
  const repo = new World().repository({ 'README.md': lines('Shop') });
  repo.claude().write('né\nw.js', lines('export const fresh = makeSomethingNew();'));
  expect(records(repo, 'né\nw.js')).toMatchObject([
    { commit: '0'.repeat(40), author: 'Claude', filename: '"n\\303\\251\\012w.js"' },
  ]);
});

test('a folder, two files and a deleted file are refused with the cause', () => {
  const repo = new World().repository({ 'src/a.js': lines('a'), 'b.js': lines('b') });
  fs.rmSync(repo.path('b.js'));
  for (const [args, cause] of [
    [['src'], 'src is a folder'],
    [['src/a.js', 'b.js'], 'takes one file'],
    [['b.js'], 'b.js was deleted'],
  ]) {
    expect(repo.ask('--line-porcelain', ...args)).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  }
});
