import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';

export function pageOf(repo, ...args) {
  repo.text('--html', '../blame.html', ...args);
  return pathToFileURL(repo.path('../blame.html')).href;
}

/** Opens a page. The test fails if it asks for anything else, breaks its own policy, throws or opens a dialog. */
export async function openIn(browser, url, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 760 }, offline: true, ...options });
  const troubles = [];
  page.on('request', (request) => request.isNavigationRequest() || troubles.push(request.url()));
  page.on('console', (message) => troubles.push(message.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('dialog', (dialog) => dialog.dismiss(troubles.push(dialog.message())));
  onTestFinished(async () => {
    await page.close();
    expect(troubles).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const texts = (page, selector) =>
  expect.poll(() => page.locator(selector).allTextContents(), { timeout: 20_000 });
