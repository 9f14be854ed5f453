import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  BOTH,
  bothEdit,
  CART,
  claudeSkipsSoldOut,
  NOTE,
  SKIP_SOLD_OUT,
  SOLD_OUT,
  shop,
  TAX,
} from '../support/cart.mjs';
import { expectBlame, expectNewLines, lastTouched } from '../support/pictures.mjs';
import { ANA, DEV, LAUNCHER, lines, World } from '../support/world.mjs';

const isoSecond = (time) => new Date(time).toISOString().replace(/\.\d+/, '');
const spans = ({ files: [{ ranges }] }) => ranges.map(({ start, end, actor }) => `${start}-${end} ${actor}`);

test('the JSON gives every line one range, with its commit, author, session, model and time', () => {
  const repo = shop({ 'src/cart.js': CART });
  const byAna = {
    commit: repo.git('rev-parse', 'HEAD'),
    author: ANA,
    time: isoSecond(repo.git('log', '--format=%aI')),
  };
  const session = claudeSkipsSoldOut(repo, { file: 'src/cart.js' });
  const edited = repo.world.time;
  const commit = repo.commit();
  repo.append('src/cart.js', lines(NOTE));
  const saved = isoSecond(repo.world.time);

  const human = { actor: 'human', confidence: 'likely', source: 'git', session: null, subagent: null, model: null };
  const claude = { actor: 'claude', confidence: 'certain', source: 'transcript', session: session.id, subagent: null };
  const typed = { ...human, commit: null, author: DEV, time: saved };
  const answer = repo.json('src/cart.js');
  expect(answer).toMatchObject({ schema: 1, files: [{ path: 'src/cart.js', lastTouched: typed }] });
  expect(answer.files[0].lastTouched).not.toHaveProperty('start');
  expect(answer.files[0].ranges).toMatchObject([
    { start: 1, end: 3, ...human, ...byAna },
    { start: 4, end: 4, ...claude, commit, author: DEV, model: 'claude-opus-5-6' },
    { start: 5, end: 8, ...human, ...byAna },
    { start: 9, end: 9, ...typed },
  ]);
  expect(Math.abs(Date.parse(answer.files[0].ranges[1].time) - edited)).toBeLessThanOrEqual(60_000);
});

test('the text says who touched it last, then who wrote it, then every line', () => {
  const repo = shop();
  bothEdit(repo, { id: 'a7ba2a9c-0c1d-4e55-9a60-3f2b8c7d1e04' });
  const text = repo.text('cart.js');
  expect(text).toMatch(
    /^cart\.js · 9 lines · Claude 11% · people 11% · unrecorded 78%\nLast touched by you, .* Before that by Claude a7ba2a9c/,
  );
  expect(text).toMatch(/│ Ana Ruiz +│ +7 │.*│ Add the cart/);
  expect(text).toMatch(/│ Claude a7ba2a9c +│ +1 │.*│ "skip sold-out items"/);
  expect(text).toMatch(/^uncommitted Claude a7ba2a9c +[\d-]+ +4 +if \(item\.soldOut\) continue;$/m);
  expect(text).toMatch(/^uncommitted You +[\d-]+ +9 +\/\/ Discounts/m);
  expect(text).toMatch(/^Evidence: sessions since/m);
  expect(text).not.toContain('\x1b');

  const summary = repo.text('--summary', 'cart.js');
  expect(summary).toContain('│ Ana Ruiz');
  expect(summary).not.toContain('item.price');
});

test('committed, staged, unstaged and untracked text all get a verdict', () => {
  const repo = shop();
  const session = claudeSkipsSoldOut(repo);
  repo.commit();
  session.edit('cart.js', 'export', "import { taxOn } from './tax.js';\nexport");
  repo.append('cart.js', lines(NOTE));
  repo.git('add', '-A');
  session.edit('cart.js', 'return sum;', 'return sum + taxOn(sum);').write('tax.js', TAX);
  expectNewLines(
    repo,
    'cart.js',
    `claude | import { taxOn } from './tax.js';
     claude | if (item.soldOut) continue;
     claude | return sum + taxOn(sum);
     Dev    | ${NOTE}`,
  );
  expect(repo.verdicts('tax.js')).toMatchObject(Array(5).fill({ actor: 'claude', commit: null }));
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`, '--rev', 'HEAD');
  expectNewLines(repo, 'cart.js', '', '--rev', 'HEAD~');
});

test('paths are read from any subfolder, or from outside, and given from the root', () => {
  const repo = shop({ 'src/lib/cart.js': CART });
  bothEdit(repo, { file: 'src/lib/cart.js' });
  const src = repo.world.folder('shop/src');
  expect(
    src
      .json('lib/cart.js', '../cart.js')
      .files.map(({ path }) => path)
      .sort(),
  ).toEqual(['cart.js', 'src/lib/cart.js']);
  expect(src.json('--rev', 'HEAD', 'lib/cart.js').files[0].path).toBe('src/lib/cart.js');
  expectNewLines(src, 'lib/cart.js', BOTH);
  expectNewLines(repo.world.folder('.'), 'shop/src/lib/cart.js', BOTH);
});

test('a linked worktree shows work done in the main one', () => {
  const repo = shop();
  bothEdit(repo);
  repo.commit();
  repo.git('worktree', 'add', '-q', '../review');
  expectNewLines(repo.world.folder('review'), 'cart.js', BOTH);
});

test('-L takes the forms that git blame takes, and changes no verdict', () => {
  const repo = shop();
  bothEdit(repo);
  expect(spans(repo.json('-L', '4,5', 'cart.js'))).toEqual(['4-4 claude', '5-5 human']);
  expect(spans(repo.json('-L/soldOut/,+1', '-L', '9,', 'cart.js'))).toEqual(['4-4 claude', '9-9 human']);
  expect(spans(repo.json('-L', ',2', 'cart.js'))).toEqual(['1-2 human']);
  expect(spans(repo.json('-L', ':total', 'cart.js'))).toContain('4-4 claude');
});

test('-L applies to untracked and ignored files too', () => {
  const repo = shop({ '.gitignore': lines('local.js') });
  repo.claude().write('tax.js', TAX).write('local.js', TAX);
  expect(spans(repo.json('-L', '2,+2', 'tax.js'))).toEqual(['2-3 claude']);
  expect(spans(repo.json('-L', '2,+2', 'local.js'))).toEqual(['2-3 claude']);
});

test(".mailmap names authors, and makes the user's other address theirs", () => {
  const repo = shop({ '.mailmap': lines('Ana María Ruiz <ana@example.com>', 'Dev <dev@example.com> <d@old.example>') });
  repo.append('cart.js', lines(NOTE));
  repo.commit('Explain', { name: 'D', email: 'd@old.example' });
  expect(repo.owners('cart.js').slice(6)).toEqual(['Ana María Ruiz', 'Dev']);
  expect(repo.text('cart.js')).toMatch(/│ You +│ +1 │/);
});

test('a binary file has no ranges, and is attributed as a whole', () => {
  const repo = shop({ 'logo.png': Buffer.from([137, 80, 0, 1]), 'art/new.png': Buffer.from([137, 80, 0, 2]) });
  expect(repo.json('logo.png').files).toMatchObject([{ ranges: [], lastTouched: { actor: 'human', author: ANA } }]);
  repo.claude().bash('cp art/new.png logo.png');
  repo.commit();
  expect(lastTouched(repo, 'logo.png')).toMatchObject({ actor: 'claude', confidence: 'likely' });
  expect(repo.text('logo.png')).toMatch(/binary.*Last touched by .*Claude/s);
});

test('a deleted file has no ranges, and says who deleted it', () => {
  const repo = shop({ 'tax.js': TAX });
  repo.claude().bash('rm tax.js');
  expect(repo.json('tax.js').files).toMatchObject([{ ranges: [], lastTouched: { actor: 'claude', commit: null } }]);
  fs.rmSync(repo.path('cart.js'));
  const commit = repo.commit();
  expect(lastTouched(repo, 'tax.js')).toMatchObject({ actor: 'claude', commit });
  expect(lastTouched(repo, 'cart.js')).toMatchObject({ actor: 'human', author: DEV, commit });
  expect(repo.text('tax.js')).toMatch(/deleted.*Claude/is);
});

test('removing a line is touching the file', () => {
  const repo = shop();
  repo.claude().edit('cart.js', '  let sum = 0;\n', '');
  expect(lastTouched(repo, 'cart.js')).toMatchObject({ actor: 'claude', commit: null });
  const commit = repo.commit();
  expect(lastTouched(repo, 'cart.js')).toMatchObject({ actor: 'claude', commit });
});

test('Claude touched a file last when its edit came after the hand edit', () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  claudeSkipsSoldOut(repo);
  expect(lastTouched(repo, 'cart.js').actor).toBe('claude');
});

test('an empty file is an answer with no lines', () => {
  const repo = shop({ 'empty.js': '' });
  expect(repo.json('empty.js').files).toMatchObject([{ ranges: [], lastTouched: { author: ANA } }]);
  expect(repo.text('empty.js')).not.toMatch(/NaN|undefined/);
});

test('an ignored file is answered from the events alone', () => {
  const repo = shop({ '.gitignore': lines('local.js') });
  repo.claude().write('local.js', TAX);
  repo.append('local.js', lines(NOTE));
  expect(repo.owners('local.js')).toEqual([...Array(5).fill('claude'), 'Dev']);
});

test("a file outside any repository, such as Claude's memory, is answered from the events alone", () => {
  const memory = new World().folder('.claude/projects/-shop/memory');
  memory.write('MEMORY.md', lines('# Memory'));
  memory.claude().edit('MEMORY.md', '# Memory\n', lines('# Memory', '- Prices are kept in cents.'));
  expectBlame(
    memory,
    'MEMORY.md',
    `Dev    | # Memory
     claude | - Prices are kept in cents.`,
  );
});

test('a folder gets one row a file, with totals', () => {
  const repo = shop({ 'src/cart.js': CART, '.gitignore': lines('*.log') });
  repo
    .claude()
    .edit('src/cart.js', ...SKIP_SOLD_OUT)
    .write('src/deep/tax.js', TAX);
  repo.write('src/debug.log', lines('noise'));
  const text = repo.text('src');
  expect(text).toMatch(/cart\.js +│ +8 │ +13% │/);
  expect(text).toMatch(/tax\.js +│ +5 │ +100% │/);
  expect(text).toMatch(/Total +│ +13 │ +46% │ +54% │/);
  expect(repo.json('src/').files.map(({ path }) => path)).toEqual(['src/cart.js', 'src/deep/tax.js']);
  expect(repo.json('--rev', 'HEAD', 'src').files.map(({ path }) => path)).toEqual(['src/cart.js']);
  expect(repo.json('src', 'src/cart.js').files).toHaveLength(2);
});

test('a file named like a command is reached as ./log or after --', () => {
  const repo = shop({ log: lines('one'), report: lines('two') });
  expect(repo.json('./log').files[0].path).toBe('log');
  expect(repo.text('--', 'report')).toMatch(/^report · 1 line/);
});

test('it runs as `git cc-blame` from a subfolder', () => {
  const repo = shop({ 'src/cart.js': CART });
  claudeSkipsSoldOut(repo, { file: 'src/cart.js' });
  const bin = repo.world.folder('bin');
  fs.writeFileSync(bin.path('git-cc-blame'), `#!/bin/sh\nexec '${process.execPath}' '${LAUNCHER}' "$@"\n`, {
    mode: 0o755,
  });
  const env = { PATH: bin.root + path.delimiter + process.env.PATH };
  const { stdout } = repo.spawn('git', ['cc-blame', '--json', 'cart.js'], { cwd: 'src', env });
  expect(spans(JSON.parse(stdout))).toEqual(['1-3 human', '4-4 claude', '5-8 human']);
});

test('with -L, nobody is named as having come before the last to touch the file', () => {
  const repo = shop();
  bothEdit(repo);
  expect(repo.text('cart.js')).toContain('Before that by Claude');
  expect(repo.text('-L', '1,2', 'cart.js')).toMatch(/^Last touched by you, [^.]*\.$/m);
});

test('a session that only deleted lines has a row', () => {
  const repo = shop();
  const { id } = repo.claude('drop the loop').edit('cart.js', '    sum += item.price;\n', '');
  expect(repo.text('cart.js')).toMatch(new RegExp(`│ Claude ${id.slice(0, 8)} │ +none │.*"drop the loop"`));
});
