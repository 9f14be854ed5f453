// A workspace of two repositories, which is not trusted at first.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { guardedShop } from '../lsp/editor.mjs';
import { lines } from '../support/world.mjs';
import { openVsCode, PATIENCE_MS } from './code-server.mjs';

const soon = (look) => expect.poll(look, { timeout: PATIENCE_MS, interval: 200 });
let window, page;

beforeAll(async () => {
  const shop = guardedShop();
  const bank = shop.world.repository({ '.gitignore': lines('library.js') }, 'bank');
  bank.write('library.js', lines('export const library = 1;'));
  bank.write('pay.js', lines('export const pay = (cents) => transfer(cents);'));
  bank.commit('Add payments\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  const settings = { 'security.workspace.trust.startupPrompt': 'never' };
  window = await openVsCode(shop, 'cart.js', { settings, isTrusted: false, roots: [shop.root, bank.root] });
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
});
