import fs from 'node:fs';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { buildShop } from '../support/shop.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';
import { CART, editorIn, GUARD, gitUri, guardedShop } from './editor.mjs';

test('a hover says who, what for, the commit and the edit', async () => {
  const repo = guardedShop();
  const commit = repo.commit('Guard the total');
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  const hover = await editor.hover('cart.js', 1);
  expect(hover).toMatch(/^\*\*Claude wrote this line/);
  for (const part of ['handle the empty cart', `${commit.slice(0, 7)} Guard the total`, `\n+${GUARD}\n`])
    expect(hover).toContain(part);
  expect(await editor.hover('cart.js', 0)).toMatch(/Ana Ruiz.*Add the cart/s);
  expect(await editor.hover('cart.js', 4)).toBeNull();
});

test('hints stand where the author changes, and the lines agree with the command line', async () => {
  const repo = buildShop();
  const editor = await editorIn(repo);
  await editor.open('src/cart.js');
  const { runs } = await editor.ask('cc-blame/lines', 'src/cart.js');
  expect(runs.flatMap(({ start, end, actor, session }) => Array(end - start).fill([actor, session]))).toEqual(
    repo.verdicts('src/cart.js').map(({ actor, session }) => [actor, session]),
  );
  const hints = await editor.hints('src/cart.js', 1, 6);
  expect(hints.map(({ position, label }) => `${position.line}:${position.character} ${label}`)).toEqual([
    '1:30 Ana Ruiz, 3 weeks ago',
    '4:31 Claude 5e19c0d2, 2 hours ago',
    '5:22 Ana Ruiz, 3 weeks ago',
  ]);
});

test('a line leads to its edit, and to the other lines of its session', async () => {
  const editor = await editorIn(buildShop());
  await editor.open('src/cart.js');
  await editor.change('src/cart.js', 'typed\n', 0);
  const { before, after, line } = await editor.ask('cc-blame/edit', 'src/cart.js', 8);
  expect(before).toContain('  return sum;\n');
  expect(after.split('\n')[line]).toBe('  return sum + tax(sum);');
  expect(await editor.ask('cc-blame/line', 'src/cart.js', 8)).toMatchObject({
    note: 'Claude a7ba2a9c, 2 days ago · add tax to the total',
    hasEdit: true,
    resume: { command: 'claude --resume a7ba2a9c-0c1d-4e55-9a60-3f2b8c7d1e04' },
  });
  const locations = await editor.ask('cc-blame/sessionLines', 'src/cart.js', 8);
  expect(locations.map(({ uri, range }) => `${uri.split('/').at(-1)} ${range.start.line}-${range.end.line}`)).toEqual([
    'cart.js 1-1',
    'cart.js 8-8',
    'tax.js 0-1',
    'tax.test.js 0-1',
  ]);
  expect(await editor.ask('cc-blame/edit', 'src/cart.js', 2)).toBeNull();
});

test('a session’s lines are found in files that were renamed, and where they were moved to', async () => {
  const repo = new World().repository({ 'cart.js': CART });
  const rounding = lines(
    'export function roundToNearestCent(amountInEuros) {',
    '  const amountInCents = Math.round(amountInEuros * CENTS_PER_EURO);',
    '  return amountInCents / CENTS_PER_EURO;',
    '}',
  );
  repo
    .claude('add tax')
    .edit('cart.js', '  return sum', `${GUARD}\n  return sum`)
    .write('tax.js', lines('let rate = 0.2;'))
    .write('fees.js', lines('export const shippingFeeInCents = 499;') + rounding);
  repo.replace('fees.js', rounding, '');
  repo.write('round.js', rounding);
  repo.commit('Add tax');
  repo.git('mv', 'tax.js', 'vat.js');
  repo.commit('Rename');
  fs.renameSync(repo.path('fees.js'), repo.path('shipping.js'));
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  const locations = await editor.ask('cc-blame/sessionLines', 'cart.js', 1);
  expect(locations.map(({ uri }) => uri.split('/').at(-1))).toEqual(['cart.js', 'round.js', 'shipping.js', 'vat.js']);
});

test('a line that git calls added, and its edit shows as context, is shown in its place', async () => {
  const [head, calls] = [lines('// one', '// two', '// three'), lines('checkTheStock();', 'sendTheReceipt();')];
  const repo = new World().repository({ 'cart.js': `${head}${calls}continue;\n` });
  repo
    .claude('skip early')
    .edit('cart.js', calls, '')
    .edit('cart.js', 'continue;\n', `continue;\n${calls}logTheSkippedItem();\n`);
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  expect(await editor.hover('cart.js', 3)).toMatch(/\n continue;\n\+checkTheStock/);
  const { after, line } = await editor.ask('cc-blame/edit', 'cart.js', 3);
  expect(after.split('\n')[line]).toBe('continue;');
});

test('the sides of a diff view have the index’s verdicts, and follow it', async () => {
  const repo = guardedShop();
  repo.append('cart.js', lines('// staged by hand'));
  repo.git('add', 'cart.js');
  const staged = repo.read('cart.js');
  repo.replace('cart.js', GUARD, '  // no guard');
  const editor = await editorIn(repo);
  const [left, right] = ['~', ''].map((ref) => gitUri(repo, 'cart.js', ref));
  for (const side of [left, right]) {
    await editor.open(side, staged);
    expect(await editor.owners(side)).toEqual(['Ana Ruiz', 'Claude', 'Ana Ruiz', 'Ana Ruiz', 'You']);
  }
  repo.git('add', 'cart.js');
  await editor.change(left, repo.read('cart.js'));
  expect(await editor.owners(left)).toEqual(['Ana Ruiz', 'You', 'Ana Ruiz', 'Ana Ruiz', 'You']);
});

test.each(['merge', 'cherry-pick', 'rebase'])(
  'each side of a conflict in a %s has its own authors',
  async (command) => {
    const repo = new World().repository();
    const commitAs = (name) => {
      repo.write('cart.js', lines(`// by ${name}`));
      repo.commit(name, { name, email: `${name}@example.com` });
    };
    commitAs('Base');
    repo.git('checkout', '-q', '-b', 'topic');
    commitAs('Topic');
    repo.git('checkout', '-q', 'main');
    commitAs('Main');
    expect(repo.spawn('git', [command, 'topic']).status).toBe(1);
    const editor = await editorIn(repo);
    for (const ref of [':1', ':2', '~3']) {
      const text = repo.git('show', `:${ref[1]}:cart.js`);
      await editor.open(gitUri(repo, 'cart.js', ref), `${text}\n`);
      expect(await editor.owners(gitUri(repo, 'cart.js', ref))).toEqual([text.slice('// by '.length)]);
    }
  },
);

test('prompts, subjects and names stay text, in Markdown and in plain text', async () => {
  const markup = 'use a_b_c *and* <b>bold</b> ![p](picture.png) [a](b.md) ```` fences';
  const repo = guardedShop(`${markup} \x1b[31m`);
  repo.commit('```');
  repo.append('cart.js', lines('// note'));
  repo.commit('# [x](y.md)', { name: '[Eve](z.md) `*e*`', email: 'eve@example.com' });
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  for (const line of [1, 4]) {
    const html = new MarkdownIt({ html: true, linkify: true }).render(await editor.hover('cart.js', line));
    const tags = [...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag);
    expect(tags.filter((tag) => !['p', 'strong', 'pre', 'code'].includes(tag))).toEqual([]);
    expect(html).toContain(line === 1 ? 'a_b_c *and* &lt;b&gt;' : '[Eve](z.md) `*e*`');
    expect(html).not.toContain('\x1b');
  }
  const plain = await editorIn(repo, { contentFormat: ['plaintext'] });
  await plain.open('cart.js');
  const { contents } = await plain.ask('textDocument/hover', 'cart.js', 1);
  expect(contents).toEqual({ kind: 'plaintext', value: expect.stringMatching(/^Claude wrote this line/) });
  expect(contents.value.replace(/\s+/g, ' ')).toContain(markup);
});

test('a guess keeps its question mark', async () => {
  const repo = new World().repository({ 'cart.js': CART });
  repo.append('cart.js', lines(GUARD));
  repo.commit('Guard\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  const editor = await editorIn(repo);
  await editor.open('cart.js');
  expect((await editor.hints('cart.js')).at(-1).label).toMatch(/^Claude\?, /);
  expect(await editor.hover('cart.js', 3)).toMatch(/probably.*Evidence/s);
});

test('each file is answered by its own repository, also through a link and at a revision', async () => {
  const repo = guardedShop();
  const inner = repo.world.repository({ 'lib.js': lines('export const lib = 1;') }, 'shop/vendor');
  inner.claude('extend it').edit('lib.js', '1;\n', '1;\nexport const extended = lib + 1;\n');
  fs.symlinkSync(repo.path('cart.js'), repo.path('../link.js'));
  const atHead = gitUri(repo, 'cart.js', 'HEAD');
  const editor = await editorIn(repo);
  await Promise.all([editor.open('vendor/lib.js'), editor.open('../link.js'), editor.open(atHead, `${CART}staged\n`)]);
  expect(await editor.owners('vendor/lib.js')).toEqual(['You', 'Claude']);
  expect(await editor.owners('../link.js')).toEqual(['Ana Ruiz', 'Claude', 'Ana Ruiz', 'Ana Ruiz']);
  expect(await editor.owners(atHead)).toEqual(['Ana Ruiz', 'Ana Ruiz', 'Ana Ruiz']);
});

test('where there is nothing to show, it says why', async () => {
  const repo = new World().repository({ '.gitignore': 'lib.js\n', 'a.bin': '\0', 'cart.js': CART });
  repo.write('lib.js', CART);
  const editor = await editorIn(repo);
  const summary = async (file, text = undefined, one = editor) => {
    await one.open(file, text);
    return (await one.ask('cc-blame/lines', file)).summary;
  };
  expect(await summary('lib.js')).toMatch(/not in git/);
  expect(await summary('a.bin')).toMatch(/is binary/);
  expect(await summary('untitled:one', CART)).toMatch(/not a file/);
  expect(await summary('cart.js')).toMatch(/No Claude Code evidence/);
  expect(await summary('.gitignore', '\n'.repeat(60_000))).toMatch(/over 50,000 lines/);
  expect(await summary('new.js', CART)).toMatch(/not saved yet/);
  expect(await editor.hover('new.js', 0)).toMatch(/not saved yet/);
  await editor.save('new.js', CART);
  expect(await editor.owners('new.js')).toEqual(['You', 'You', 'You']);
  fs.rmSync(repo.path('new.js'));
  expect((await editor.ask('cc-blame/lines', 'new.js')).summary).toBe('No blame: the file was deleted.');
  expect(await summary('cart.js', CART, await editorIn(repo, { env: { PATH: '/nowhere' } }))).toMatch(
    /git was not found/,
  );
});

test('hints and hovers can each be turned off', async () => {
  const editor = await editorIn(guardedShop(), { initializationOptions: { inlayHints: false } });
  expect(editor.capabilities).toMatchObject({ hoverProvider: true, inlayHintProvider: false });
});

test.each(['lsp', 'mcp'])('cc-blame-%s explains itself, and leaves with its client', (name) => {
  const folder = new World().folder('empty');
  const run = (...args) =>
    folder.spawn(process.execPath, [LAUNCHER.replace(/\.js$/, `-${name}.js`), ...args], { input: '', timeout: 60_000 });
  expect(run('--help')).toMatchObject({ status: 0, stdout: expect.stringContaining('stdin') });
  expect(run('--port')).toMatchObject({ status: 2, stderr: expect.stringContaining("'--port'") });
  expect(run()).toMatchObject({ signal: null, stdout: '' });
});
