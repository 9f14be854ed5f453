// One window serves all the tests, in order: starting it takes most of the time.
import fs from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { buildShop } from '../support/shop.mjs';
import { lines } from '../support/world.mjs';
import { openVsCode, PATIENCE_MS } from './code-server.mjs';

const MARKUP = 'name <b>it</b> ![p](picture.png) [run](command:workbench.action.closeWindow) $(zap)';
const ANA = 'Ana Ruiz';
const soon = (look) => expect.poll(look, { timeout: PATIENCE_MS / 2, interval: 200 });
const notes = () => window.decorations('after');
let repo, window, page, claudeCall;

beforeAll(async () => {
  repo = buildShop();
  repo
    .claude(MARKUP)
    .edit('src/cart.js', '// TODO: discounts\n', lines('// TODO: discounts', 'export const currency = "EUR";'));
  const tools = repo.world.folder('tools');
  claudeCall = tools.path('call');
  fs.writeFileSync(tools.path('claude'), `#!/bin/sh\necho "$PWD $*" >'${claudeCall}'\n`, { mode: 0o755 });
  const settings = {
    'diffEditor.useInlineViewWhenSpaceIsLimited': false,
    'terminal.integrated.defaultProfile.linux': 'sh',
    'terminal.integrated.profiles.linux': { sh: { path: '/bin/sh' } },
  };
  window = await openVsCode(repo, 'src/cart.js', { settings, tools: [tools.root] });
  ({ page } = window);
  await window.status.filter({ hasText: 'Claude' }).waitFor();
});

afterAll(() => window?.close());

test('the current line has a note, a name in the status bar, and a hover in which the prompt stays text', async () => {
  await window.goTo(2);
  await soon(notes).toEqual(['Ana Ruiz, 3 weeks ago · Add the cart']);
  await soon(() => window.status.innerText()).toContain('Ana Ruiz');

  await window.goTo(11);
  await soon(notes).toEqual([expect.stringContaining('name <b>it</b>')]);
  const hover = await window.openHover();
  await soon(async () => (await hover.innerText()).replace(/\s+/g, ' ')).toContain(MARKUP);
  expect(await hover.locator('img').count()).toBe(0);
  expect(await hover.locator('a').allInnerTexts()).toEqual(['Show the edit', 'Show the session’s lines', 'Resume']);
  await page.keyboard.press('Escape');
});

test('marks follow typing, and leave the gutter to breakpoints', async () => {
  await window.run('cc-blame: Toggle Authors of the Whole File');
  const marks = async () => (await window.decorations('before')).slice(0, 6);
  await soon(marks).toEqual(['Claude a7ba2a9c', ANA, ANA, ANA, 'Claude 5e19c0d2', ANA]);

  const margin = await page.locator('.editor-instance .glyph-margin').first().boundingBox();
  const line = await page.locator('.view-line', { hasText: 'soldOut' }).boundingBox();
  await page.mouse.click(margin.x + 8, line.y + line.height / 2);
  await page.locator('.glyph-margin-widgets .codicon-debug-breakpoint').waitFor();

  await window.goTo(1);
  // Each frame is checked for code that has left the column's edge, a note inside code, and a name on a wrong line.
  const faults = await page.evaluateHandle(() => {
    const found = new Set();
    const contentOf = (span, side) => getComputedStyle(span, side).content.replace(/^none$/, '');
    const check = () => {
      const rows = [...document.querySelectorAll('.editor-instance .view-line')].filter((row) => row.textContent);
      const spansOf = (row) => [...row.querySelectorAll('span > span')];
      const lefts = rows.map(
        (row) =>
          spansOf(row)
            .find((span) => span.textContent)
            .getBoundingClientRect().left,
      );
      if (Math.max(...lefts) - Math.min(...lefts) > 1) found.add('code jumped');
      for (const row of rows) {
        const spans = spansOf(row);
        const note = spans.findIndex((span) => contentOf(span, '::after'));
        if (note >= 0 && spans.slice(note + 1).some((span) => span.textContent)) found.add('note inside code');
        const isNamed = spans.some((span) => contentOf(span, '::before').includes('5e19c0d2'));
        if (isNamed !== row.textContent.includes('soldOut')) found.add(`wrong name on ${row.textContent}`);
      }
      if (!found.isDone) requestAnimationFrame(check);
    };
    check();
    return found;
  });
  await page.keyboard.type('\n// typed\n// two\n// three');
  await soon(marks).toEqual(['Claude a7ba2a9c', 'You', 'You', 'You', ANA, ANA]);
  await soon(notes).toEqual(['You, not saved yet']);
  expect(await faults.evaluate((found) => [...Object.assign(found, { isDone: true })])).toEqual([]);

  const [{ left: edge }] = await window.rows();
  await page.keyboard.insertText(' and more'.repeat(30));
  await window.run('View: Toggle Word Wrap');
  await soon(async () => (await window.rows()).filter(({ text }) => text.includes('more')).length).toBeGreaterThan(1);
  const lefts = (await window.rows()).map(({ left }) => left);
  expect(Math.max(...lefts) - Math.min(...lefts)).toBeLessThanOrEqual(1);
  // The end of a full row lies beyond the right edge, and the names come back with the cursor.
  const codeEdge = async () => (await window.rows())[0].left;
  for (const key of ['ArrowUp', 'End']) await page.keyboard.press(key);
  await soon(codeEdge).toBeLessThan(edge);
  await page.keyboard.press('Control+Home');
  await soon(codeEdge).toBe(edge);
  await window.run('View: Toggle Word Wrap');

  await page.locator('.view-line', { hasText: 'soldOut' }).click();
  await page.keyboard.press('Alt+ArrowDown');
  await soon(async () => (await window.decorations('before')).slice(7, 9)).toEqual([ANA, 'Claude 5e19c0d2']);
  await window.run('cc-blame: Toggle Authors of the Whole File');
  await soon(marks).toEqual([]);
  await window.run('File: Revert File');
  await page.locator('.view-line', { hasText: 'typed' }).waitFor({ state: 'detached' });
});

test('the index’s side of a diff has the verdicts of the staged text', async () => {
  await window.run('Git: Open Changes');
  const staged = page.locator('.monaco-diff-editor .editor.original .view-line', { hasText: 'soldOut' });
  await staged.click();
  await soon(() => window.status.innerText()).toContain('Claude 5e19c0d2');
  await window.run('View: Close Editor');
  await page.locator('.monaco-diff-editor').waitFor({ state: 'detached' });
});

test('a commit made elsewhere shows without a restart', async () => {
  await window.goTo(10);
  await soon(notes).toEqual([expect.stringMatching(/^You, .*not committed yet$/)]);
  repo.commit('Note the discounts');
  await soon(notes).toEqual([expect.stringMatching(/^You, .*Note the discounts$/)]);
});

test('commands lead to Claude’s next lines, the session’s other lines, the edit, the commit and the session', async () => {
  repo.git('mv', 'src/tax.js', 'src/vat.js');
  await window.goTo(6);
  await window.run("cc-blame: Go to Claude's Next Lines");
  // The first line has the same note, so only the cursor shows that the command has finished.
  await page.locator('[id="status.editor.selection"]', { hasText: 'Ln 8,' }).waitFor();
  await soon(notes).toEqual([expect.stringMatching(/^Claude a7ba2a9c, .*add tax to the total$/)]);

  await window.run("cc-blame: Show This Session's Other Lines");
  await soon(() => page.locator('.ref-tree').innerText()).toMatch(/cart\.js.*vat\.js.*tax\.test\.js/s);
  await page.keyboard.press('Escape');
  await page.locator('.ref-tree').waitFor({ state: 'detached' });

  await window.goTo(8);
  await (await window.openHover()).getByText('Show the edit').click();
  const side = async (name) =>
    (await page.locator(`.monaco-diff-editor .${name}`).first().innerText()).replace(/\s+/g, ' ');
  await soon(() => side('editor.modified')).toContain('return sum + tax(sum);');
  await window.run('View: Close Editor');
  await page.locator('.monaco-diff-editor').waitFor({ state: 'detached' });

  await window.goTo(8);
  await window.run("cc-blame: Resume This Line's Session");
  await soon(() => fs.existsSync(claudeCall) && fs.readFileSync(claudeCall, 'utf8')).toBe(
    `${repo.root} --resume a7ba2a9c-0c1d-4e55-9a60-3f2b8c7d1e04\n`,
  );

  await window.goTo(8);
  await window.run("cc-blame: Show This Line's Commit");
  await page.locator('.tab.active', { hasText: 'Add tax' }).waitFor();
});
