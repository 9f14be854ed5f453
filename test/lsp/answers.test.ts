import fs from 'node:fs';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { buildShop } from '../support/shop.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';
import { CART, editorIn, GUARD, guardedShop } from './editor.mjs';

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
  const atHead = `git:${repo.path('cart.js')}?${encodeURIComponent(JSON.stringify({ path: repo.path('cart.js'), ref: '~' }))}`;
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
