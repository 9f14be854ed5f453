import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { JQ_HOOK } from '../support/audit-log.mjs';
import { CART, NOTE, SKIP_SOLD_OUT, SOLD_OUT, shop, TAX } from '../support/cart.mjs';
import { expectNewLines, reportRows } from '../support/pictures.mjs';
import { LAUNCHER, lines, World } from '../support/world.mjs';
import { agent, bash, claude, edit, read, tool, write } from './client.mjs';

const liveShop = (files) => shop(files, new World({ start: null }));
const LONG = CART + lines(...Array.from({ length: 400 }, (_, index) => `export const price${index} = ${index * 7};`));

describe.each([
  ['the main agent', (turns) => turns],
  ['a subagent', (turns) => [agent('Do it', [...turns, 'Done.'])]],
])('%s', (who, by) => {
  async function play(repo, ...turns) {
    const { calls } = await claude(repo, 'Make the change', by(turns));
    expect(calls.filter(({ isError }) => isError)).toEqual([]);
  }

  test('Edit, replace_all and Write own the lines that they change', async () => {
    const repo = liveShop();
    const cart = repo.path('cart.js');
    await play(
      repo,
      edit(cart, ...SKIP_SOLD_OUT),
      () => repo.append('cart.js', lines(NOTE)),
      edit(cart, 'sum', 'subtotal', { replace_all: true }),
      write(repo.path('tax.js'), TAX),
    );
    expect(reportRows(repo)).toEqual(['modified cart.js: claude +4 -3, human +1', 'added tax.js: claude +5']);
    repo.commit();
    expectNewLines(
      repo,
      'cart.js',
      `claude | let subtotal = 0;
       claude | if (item.soldOut) continue;
       claude | subtotal += item.price;
       claude | return subtotal;
       Dev    | ${NOTE}`,
    );
  });

  test('overwriting a file of over 10,000 characters owns only what it changed', async () => {
    const repo = liveShop({ 'cart.js': LONG });
    repo.append('cart.js', lines(NOTE));
    const cart = repo.path('cart.js');
    await play(repo, read(cart), write(cart, repo.read('cart.js').replace(...SKIP_SOLD_OUT)));
    repo.commit();
    expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}\n Dev | ${NOTE}`);
  });

  test('tabs, CRLF, a BOM, UTF-16 and dollar signs are followed to the byte', async () => {
    const repo = liveShop({
      'tabs.js': LONG.replaceAll('  ', '\t'),
      'crlf.js': CART.replaceAll('\n', '\r\n'),
      'bom.js': `\uFEFF${CART}`,
      'utf16.js': Buffer.from(`\uFEFF${CART}`, 'utf16le'),
    });
    await play(
      repo,
      edit(repo.path('tabs.js'), '\t\tsum +=', '\t\tif (item.soldOut) continue;\n\t\tsum +='),
      edit(repo.path('crlf.js'), ...SKIP_SOLD_OUT),
      edit(repo.path('bom.js'), 'total(items)', 'total(items, money = /^\\$&$$/)'),
      edit(repo.path('utf16.js'), ...SKIP_SOLD_OUT),
    );
    repo.commit();
    expectNewLines(repo, 'tabs.js', `claude | ${SOLD_OUT}`);
    expectNewLines(repo, 'crlf.js', `claude | ${SOLD_OUT}`);
    expect(repo.owners('bom.js')[0]).toBe('claude');
    expect(repo.owners('utf16.js').slice(2, 5)).toEqual(['Ana Ruiz', 'claude', 'Ana Ruiz']);
    expect(reportRows(repo, 'HEAD')).toEqual([
      'modified bom.js: claude +1 -1',
      'modified crlf.js: claude +1',
      'modified tabs.js: claude +1',
      'modified utf16.js: claude +1',
    ]);
  });

  test('a line added above the first of a file with a BOM books nothing to a person', async () => {
    const repo = liveShop({ 'cart.js': `\uFEFF${CART}` });
    await play(repo, edit(repo.path('cart.js'), 'export', `${NOTE}\nexport`));
    repo.commit();
    // The old first line lost its mark, which a subagent's bare input does not show.
    const counts = who === 'a subagent' ? 'claude +1, unknown +1 -1' : 'claude +2 -1';
    expect(reportRows(repo, 'HEAD')).toEqual([`modified cart.js: ${counts}`]);
  });

  test('an Edit whose straight quotes the client curls owns its line', async () => {
    const repo = liveShop({ 'notes.md': lines('# Notes', 'She said “hello” twice.') });
    await play(repo, edit(repo.path('notes.md'), 'said "hello" twice', 'said "goodbye" and went home'));
    expectNewLines(repo, 'notes.md', 'claude | She said “goodbye” and went home.');
  });

  test("NotebookEdit owns its cell's lines", async () => {
    const cell = (id, line) => ({
      cell_type: 'code',
      execution_count: null,
      id,
      metadata: {},
      outputs: [],
      source: [line],
    });
    const cells = [cell('load', 'orders = load_orders()'), cell('plot', 'plot(orders)')];
    const repo = liveShop({
      'sales.ipynb': JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1),
    });
    const notebook_path = repo.path('sales.ipynb');
    const new_source = 'monthly = orders.groupby("month").sum()\nplot(monthly)';
    await play(repo, read(notebook_path), tool('NotebookEdit', { notebook_path, cell_id: 'plot', new_source }));
    repo.replace('sales.ipynb', 'load_orders()', 'load_orders(year=2025)');
    repo.commit();
    expectNewLines(
      repo,
      'sales.ipynb',
      `Dev    | "orders = load_orders(year=2025)"
       claude | "source": ${JSON.stringify(new_source)}`,
    );
    expect(reportRows(repo, 'HEAD')).toEqual(['modified sales.ipynb: claude +1 -3, human +1 -1']);
  });

  test("a commit in the edit's own second, with a hand edit in it, is split rightly", async () => {
    const repo = liveShop();
    repo.append('cart.js', lines(NOTE));
    await play(repo, [edit(repo.path('cart.js'), ...SKIP_SOLD_OUT), bash('git commit -qam Skip')]);
    expect(reportRows(repo, 'HEAD')).toEqual(['modified cart.js: claude +1, human +1']);
  });
});

test('a resumed session keeps its id, and a fork takes none of its lines', async () => {
  const repo = liveShop();
  const cart = repo.path('cart.js');
  const { sessionId: resume } = await claude(repo, 'skip sold-out items', [edit(cart, ...SKIP_SOLD_OUT)]);
  await claude(repo, 'round it', [edit(cart, 'return sum;', 'return roundToFiveCents(sum);')], { resume });
  const script = [agent('Import it', [edit(cart, 'export', "import { taxOn } from './tax.js';\nexport"), 'Done.'])];
  const fork = await claude(repo, 'import tax', script, { resume, fork: true });
  expect(repo.json('why', 'cart.js:1-9').files[0].ranges.filter(({ actor }) => actor === 'claude')).toMatchObject([
    {
      start: 1,
      session: fork.sessionId,
      prompt: 'import tax',
      task: 'Import it',
      subagent: { type: 'general-purpose' },
    },
    { start: 5, session: resume, prompt: 'skip sold-out items', subagent: null },
    { start: 8, session: resume, prompt: 'round it', subagent: null },
  ]);
  expect(repo.json('history', 'cart.js').entries.filter(({ type }) => type === 'edit')).toHaveLength(3);
});

test('denied and failed calls claim nothing, though the audit log lists them', async () => {
  const repo = liveShop();
  const settings = {
    hooks: { PreToolUse: [{ matcher: 'Read|Write|Edit', hooks: [{ type: 'command', command: JQ_HOOK }] }] },
  };
  const script = [write(repo.path('tax.js'), TAX), edit(repo.path('cart.js'), 'absent', NOTE)];
  const { calls } = await claude(repo, 'add tax', script, { settings, args: ['--permission-mode', 'default'] });
  expect(calls.map(({ isError }) => isError)).toEqual([true, true]);
  repo.write('tax.js', TAX);
  repo.append('cart.js', lines(NOTE));
  expect(reportRows(repo)).toEqual(['modified cart.js: human +1', 'added tax.js: human +5']);
});

test('the real jq hook alone gives a guess', async () => {
  const repo = liveShop();
  const settings = {
    hooks: { PreToolUse: [{ matcher: 'Read|Write|Edit', hooks: [{ type: 'command', command: JQ_HOOK }] }] },
  };
  const { transcriptPath } = await claude(repo, 'skip', [edit(repo.path('cart.js'), ...SKIP_SOLD_OUT)], { settings });
  fs.rmSync(transcriptPath);
  repo.commit();
  expectNewLines(repo, 'cart.js', `claude? | ${SOLD_OUT}`);
});

test("bashEditDiff credits a script's lines, and not the lines that git brings in", async () => {
  const repo = liveShop({ 'generate.sh': `printf '%s' '${TAX}' > tax.js\n` });
  repo.git('checkout', '-qb', 'topic');
  repo.append('cart.js', lines(NOTE));
  repo.commit();
  repo.git('checkout', '-q', 'main');
  const script = [bash('sh generate.sh'), bash('git merge --squash topic')];
  await claude(repo, 'generate and merge', script, { settings: { bashEditDiffEnabled: true } });
  repo.append('tax.js', lines('export default taxOn;'));
  repo.commit();
  expect(reportRows(repo, 'HEAD')).toEqual(['modified cart.js: human +1', 'added tax.js: claude +5, human +1']);
});

test('a session that enters a worktree is counted once, after the worktree is merged and removed', async () => {
  const repo = liveShop();
  const worktree = repo.path('.claude/worktrees/feat');
  const { sessionId, calls } = await claude(repo, 'work apart', [
    write(repo.path('tax.js'), TAX),
    tool('EnterWorktree', { name: 'feat' }),
    () => void repo.text('tax.js'),
    edit(`${worktree}/cart.js`, ...SKIP_SOLD_OUT),
    bash('git commit -qam Skip'),
  ]);
  expect(calls.filter(({ isError }) => isError)).toEqual([]);
  repo.git('merge', '-q', 'worktree-feat');
  repo.git('worktree', 'remove', '-ff', worktree);
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`);
  for (const file of ['cart.js', 'tax.js']) {
    expect(repo.json('history', file).entries.filter(({ type }) => type === 'edit')).toMatchObject([
      { session: sessionId },
    ]);
  }
});

test("a pre-commit hook run by Claude's own commit sees the edit made just before", async () => {
  const repo = liveShop();
  const hook = `#!/bin/sh\n'${process.execPath}' '${LAUNCHER}' report --hook\n`;
  fs.writeFileSync(repo.path('.git/hooks/pre-commit'), hook, { mode: 0o755 });
  const { calls } = await claude(repo, 'skip', [
    [edit(repo.path('cart.js'), ...SKIP_SOLD_OUT), bash('git commit -qam Skip')],
  ]);
  expect(JSON.stringify(calls[1].result)).toContain('cart.js');
});
