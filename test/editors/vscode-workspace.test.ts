// A workspace that is not trusted at first: one repository, a subfolder of another, and a folder outside git.
import fs from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { guardedShop } from '../lsp/editor.mjs';
import { lines } from '../support/world.mjs';
import { openVsCode, PATIENCE_MS } from './code-server.mjs';

const soon = (look) => expect.poll(look, { timeout: PATIENCE_MS, interval: 200 });
let window, page, bank, plain;

beforeAll(async () => {
  const shop = guardedShop();
  bank = shop.world.repository({ '.gitignore': lines('library.js') }, 'bank');
  bank.write('app/library.js', lines('export const library = 1;'));
  bank.write('app/pay.js', lines('export const pay = (cents) => transfer(cents);'));
  bank.commit('Add payments\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  plain = shop.world.folder('plain');
  plain.write('draft.js', lines('export const draft = 1;'));
  const cells = [{ cell_type: 'code', source: ['answer = 42'], metadata: {}, outputs: [], execution_count: null }];
  plain.write('book.ipynb', JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 2 }));
  const settings = { 'security.workspace.trust.startupPrompt': 'never' };
  window = await openVsCode(shop, 'cart.js', {
    settings,
    isTrusted: false,
    roots: [shop.root, bank.path('app'), plain.root],
  });
  ({ page } = window);
});

afterAll(() => window?.close());

test('it stays off until the workspace is trusted', async () => {
  await page.locator('[id="status.workspaceTrust"]').click();
  const trust = page.locator('.workspace-trust-editor');
  await trust.getByText(/\d+ extensions?/).click();
  await page.locator('.pane', { hasText: 'Disabled in Restricted Mode' }).getByText('Who wrote this line').waitFor();
  expect(await window.status.count()).toBe(0);

  await trust
    .getByRole('button', { name: /^Trust\b/ })
    .first()
    .click();
  await page.locator('[id="status.workspaceTrust"]').waitFor({ state: 'detached' });
  await page.locator('.monaco-modal-editor-block .action-label.codicon-close').first().click();
  await window.run('View: Show Explorer');
  await window.open('cart.js');
  await soon(() => window.status.allInnerTexts()).toEqual([expect.stringContaining('Ana Ruiz')]);
});

test('each root has its own blame, a guess is marked, and where there is none it says why', async () => {
  await window.open('pay.js');
  await window.goTo(1);
  await soon(() => window.decorations('after')).toEqual([expect.stringMatching(/^Claude\?, .*Add payments$/)]);
  await soon(() => window.status.innerText()).toContain('Claude?');

  await window.open('library.js');
  await soon(() => window.status.innerText()).toContain('not in git');
  await soon(() => window.decorations('after')).toEqual([]);
  await window.run("cc-blame: Go to Claude's Next Lines");
  await page.locator('.notification-toast', { hasText: 'not in git' }).waitFor();
});

test('a commit is shown although its repository lies above the workspace', async () => {
  await window.open('pay.js');
  await window.run("cc-blame: Show This Line's Commit");
  // Only the subfolder is trusted so far.
  await page
    .locator('.monaco-dialog-box')
    .getByRole('button', { name: /^Trust/ })
    .first()
    .click();
  await page.locator('.tab.active', { hasText: 'Add payments' }).waitFor();
});

test('the status bar follows a file into a new repository and out of it, and speaks of a notebook', async () => {
  await window.open('draft.js');
  await soon(() => window.status.innerText()).toContain('not in git');
  plain.git('init', '-q');
  plain.commit('Begin');
  await soon(() => window.status.innerText()).toContain('You');
  fs.rmSync(plain.path('draft.js'));
  plain.commit('Drop the draft');
  await soon(() => window.status.innerText()).toContain('was deleted');

  await window.open('book.ipynb');
  await page.locator('.cell-editor-container .view-line', { hasText: 'answer' }).click();
  await soon(() => window.status.innerText()).toContain('notebook');
});
