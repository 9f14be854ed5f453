import { afterAll, beforeAll, expect, test } from 'vitest';
import { ANA, lines, World } from '../support/world.mjs';
import { launchChromium } from './browser.mjs';
import { openIn, pageOf, texts } from './pages.mjs';

const PHONE = { viewport: { width: 400, height: 800 } };
const numbered = (amount, line) => Array.from({ length: amount }, (_, index) => line(index)).join('');
const CHECKS = numbered(40, (i) => lines(`function check${i}(order) {`, '  if (!order) return null;', '}'));
const RATE = 'export const reducedRate = lookUpRate(region, category, DEFAULT_RATE);';

let browser;
let repo;
let url;
let session;
beforeAll(async () => {
  browser = await launchChromium();
  const parts = Array.from({ length: 60 }, (_, i) => [`parts/part${i}.js`, lines(`export const part = ${i};`)]);
  repo = new World().repository({
    ...Object.fromEntries(parts),
    'README.md': lines('Shop'),
    'docs/README.md': lines('Docs', 'are', 'longer'),
    'yarn.lock': numbered(500, (i) => lines(`part-${i}`)),
  });
  session = repo.claude('orders can be missing, what can we do?');
  session.tell('I could guard every check against a missing order.').prompt('yes').tell('Adding the guards now.');
  session.write('src/checks.js', CHECKS).write('src/rate.js', lines(RATE));
  repo.replace('src/rate.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
  repo.append('src/checks.js', lines('// typed by hand'));
  repo.commit('Guard the checks');
  repo.write('src/ana.js', lines('one', 'two', 'three'));
  repo.commit('Count\n\nCo-Authored-By: Claude <noreply@anthropic.com>', ANA);
  repo.write('src/cursor.js', lines('four', 'five'));
  repo.commit('Count on\n\nCo-authored-by: Cursor <cursoragent@cursor.com>', ANA);
  repo.write('src/plain.js', lines('six'));
  repo.commit('By hand', ANA);
  url = pageOf(repo);
});
afterAll(() => browser?.close());

const open = (hash = '', options = {}) => openIn(browser, url + hash, options);
const selected = (page) => texts(page, '[aria-selected] .number');
const scrollOf = (page, selector) => page.locator(selector).evaluate(({ scrollTop }) => scrollTop);

test('a line shows who and what for, the exchange, its own place in the edit, and the grounds last', async () => {
  const page = await open('#path=src/checks.js&line=92');
  const [{ purpose, reasons }] = repo.json('why', 'src/checks.js:1-120').files[0].ranges;
  await texts(page, '.detail blockquote').toEqual(reasons.map(({ text }) => text));
  expect(reasons.map(({ text }) => text)).toContain('I could guard every check against a missing order.');
  await texts(page, '.purpose, blockquote').toContain(purpose);
  expect((await page.locator('.detail h2').allTextContents()).slice(-2)).toEqual(['The edit', 'Evidence']);
  await texts(page, '.diff span:has(+ .here), .here').toEqual([
    '+function check30(order) {',
    '+  if (!order) return null;',
  ]);
  await texts(page, '.fold').toEqual(['⋯ 83 more lines', '⋯ 20 more lines']);
  await page.locator('.fold').first().click();
  await page.locator('.fold').press('Enter');
  await texts(page, '.diff .added').toHaveLength(120);
});

test('--no-prompts leaves out every word of the exchange', () => {
  const html = repo.text('--html', '-', '--no-prompts');
  expect(['can be missing', 'I could guard', 'Adding the guards'].filter((text) => html.includes(text))).toEqual([]);
});

test('a guess is named as one in the headline, the filters, the chip and the list', async () => {
  const page = await open('#path=src/');
  const headline = repo
    .text('src')
    .split('\n┌')[0]
    .replace(/( ·)?\n/g, ' · ');
  await texts(page, '.size').toEqual([headline.replace('src/ · ', '')]);
  await texts(page, '.note').toContainEqual(expect.stringMatching(/evidence is missing for .*Ana Ruiz/));
  await texts(page, '#filter-bot-guess .amount, [id^="filter-other"] span').toEqual([
    /probably other coding tools (\S+)/.exec(headline)[1],
    'Probably Cursor (bot)',
    '2',
  ]);
  await page.getByRole('link', { name: /^Probably Ana's Claude/ }).click();
  await texts(page, '.chip, td:nth-child(4)').toEqual(["Probably Ana's Claude: 3 lines ✕", '100%']);
  expect(new URL(page.url()).hash).toContain('who=session:Ana');
  await page.goto(`${url}#path=src/plain.js&line=1`);
  await texts(page, '.grounds').toEqual([expect.not.stringMatching(/\byour?\b/i)]);
});

test('a generated file is off the map and out of the shares, and last in the list', async () => {
  const page = await open();
  await texts(page, '.caveats').toEqual([expect.stringContaining('500 lines in 1 generated file')]);
  await texts(page, 'tbody tr:last-child td:first-child').toEqual(['yarn.lockgenerated']);
  await texts(page, '.map .label').toContain('checks.js');
  await texts(page, '.map .label').not.toContain('yarn.lock');
});

test('the selection outlasts a filter, and the panel starts at its top', async () => {
  const page = await open('#path=src/checks.js&line=2');
  await selected(page).toEqual(['2']);
  await page.locator('.detail').evaluate((panel) => panel.scrollTo(0, 200));
  expect(await scrollOf(page, '.detail')).toBeGreaterThan(0);
  await page.click('#line-5');
  expect(await scrollOf(page, '.detail')).toBe(0);
  await page.click('#filter-human');
  await texts(page, '.line:not(.unmatched) .number').toEqual(['121']);
  await selected(page).toEqual(['5']);
  await page.click('#line-7');
  await page.click('.chip');
  await texts(page, '.chip').toEqual([]);
  await selected(page).toEqual(['7']);
});

test('going back restores the search and the position in its list', async () => {
  const page = await open();
  await page.fill('#search', 'part');
  const link = page.getByRole('link', { name: 'parts/part55.js' });
  await link.scrollIntoViewIfNeeded();
  const position = await scrollOf(page, 'main');
  expect(position).toBeGreaterThan(0);
  await link.click();
  await texts(page, 'h1').toEqual(['shop/parts/part55.js']);
  await page.goBack();
  await texts(page, 'tbody a').toHaveLength(60);
  expect([await page.inputValue('#search'), await scrollOf(page, 'main')]).toEqual(['part', position]);
});

test('an address that leads nowhere says so, and a folder needs no slash', async () => {
  const page = await open();
  for (const [hash, heading, problems] of [
    ['path=nope.go', 'shop/', ['nope.go is not in this page.']],
    ['path=src', 'shop/src/', []],
    ['path=./README.md&line=9999', 'shop/README.md', ['There is no line 9999: the file has 1 line.']],
    ['who=3', 'shop/', ['Nobody in this page goes by 3.']],
  ]) {
    await page.goto(`${url}#${hash}`);
    await texts(page, 'h1, .problem').toEqual([heading, ...problems]);
  }
});

test('the search forgives spaces and ./, works from a file, and Enter opens the best fit', async () => {
  const page = await open();
  for (const [query, path] of Object.entries({ 'checks.js ': 'src/checks.js', './README.md': 'README.md' })) {
    await page.fill('#search', query);
    await page.press('#search', 'Enter');
    await texts(page, 'h1').toEqual([`shop/${path}`]);
    await page.waitForSelector('#code:focus');
  }
});

test('on a phone, a tapped session comes into view, and labels are whole', async () => {
  const page = await open('', PHONE);
  await page.locator(`[id="filter-session:${session.id}"]`).click();
  await texts(page, 'tbody a').toEqual(['src/checks.js', 'src/rate.js']);
  for (const selector of ['.chip', 'tbody a']) {
    const { y } = await page.locator(selector).first().boundingBox();
    expect(y > 0 && y < PHONE.viewport.height).toBe(true);
  }
  await page.getByRole('link', { name: 'src/rate.js', exact: true }).click();
  await texts(page, '#line-1 :is(.name, .ending)').toEqual([`Claude ${session.id.slice(0, 8)}`, ' + Dev']);
  const overflows = (selector) => page.locator(selector).evaluate((part) => part.scrollWidth > part.clientWidth);
  expect([await overflows('#line-1 .name'), await overflows('html')]).toEqual([false, false]);
});

test('the side counts a person’s lines as the heading does, without generated files', async () => {
  const page = await open();
  const { lines: counted, uncovered } = repo.json('.').totals;
  const people = await page.locator('[id^="filter-person"] .amount').allTextContents();
  expect(people.reduce((total, amount) => total + Number(amount), 0)).toBe(counted.human);
  await page.click('#filter-human');
  await texts(page, '.chip').toEqual([`People: ${counted.human - uncovered} line ✕`]);
  await page.click('#filter-unrecorded');
  await texts(page, '.chip').toEqual([`Unrecorded: ${uncovered} lines ✕`]);
});

test('Enter opens the file of that very name in any order, at the line that follows the name', async () => {
  const page = await open('#sort=lines');
  await page.fill('#search', 'README.md');
  await page.press('#search', 'Enter');
  await texts(page, 'h1').toEqual(['shop/README.md']);
  await page.fill('#search', 'checks.js:57:3');
  await page.press('#search', 'Enter');
  await selected(page).toEqual(['57']);
});

test('an address takes FILE:LINE, a range of lines and the start of a session’s id, as does the search', async () => {
  const page = await open('#path=src/checks.js:57');
  await selected(page).toEqual(['57']);
  await page.goto(`${url}#path=src/checks.js&line=10-12`);
  await texts(page, '.problem, .linked .number').toEqual(['10', '11', '12']);
  await selected(page).toEqual(['10']);
  const short = session.id.slice(0, 8);
  for (const hash of [`who=session:${short}`, `who=${short}`, `find=${short}`]) {
    await page.goto(`${url}#${hash}`);
    await texts(page, '.problem, tbody a').toEqual(['src/checks.js', 'src/rate.js']);
  }
});

test('after scrolling, a key starts from the lines in view', async () => {
  const page = await open('#path=src/checks.js');
  for (const number of [60, 20]) {
    await page
      .locator(`#line-${number}`)
      .evaluate((line) =>
        line
          .closest('#code')
          .scrollBy(0, line.getBoundingClientRect().top - line.closest('#code').getBoundingClientRect().top + 5),
      );
    await page.keyboard.press('ArrowDown');
    await selected(page).toEqual([String(number)]);
  }
});

test('the marked line stays where it is when the fold above it opens', async () => {
  const page = await open('#path=src/checks.js&line=92');
  await page.locator('.here').scrollIntoViewIfNeeded();
  await page.locator('.fold').first().scrollIntoViewIfNeeded();
  const before = await page.locator('.here').boundingBox();
  await page.locator('.fold').first().click();
  await texts(page, '.fold').toHaveLength(1);
  expect(Math.abs((await page.locator('.here').boundingBox()).y - before.y)).toBeLessThan(2);
});

test('on a phone, figures stay on one line, and the focus is in view after a filter', async () => {
  const page = await open('', PHONE);
  const rowsTaken = await page
    .locator('td.of-lines')
    .first()
    .evaluate((cell) => {
      cell.textContent = '1,284,461';
      const range = document.createRange();
      range.selectNodeContents(cell);
      return range.getClientRects().length;
    });
  expect(rowsTaken).toBe(1);
  await page.press('#filter-human', 'Enter');
  await texts(page, '.chip').toHaveLength(1);
  const { y, height } = await page.locator(':focus').boundingBox();
  expect(y >= 0 && y + height < PHONE.viewport.height).toBe(true);
});

test('a skip link leads to the filters, and keys move through a file at once', async () => {
  const page = await open();
  for (const key of ['Tab', 'Enter']) await page.keyboard.press(key);
  await page.waitForSelector('#filter-claude:focus');
  const linked = await open('#path=src/checks.js&line=3');
  await selected(linked).toEqual(['3']);
  await linked.keyboard.press('ArrowDown');
  await selected(linked).toEqual(['4']);
  await linked.click('#filter-human');
  await texts(linked, '.chip').toHaveLength(1);
  await linked.keyboard.press('n');
  await selected(linked).toEqual(['121']);
});

test("the list sorts by Claude's proven share, or by its guessed one", async () => {
  const page = await open('#path=src/');
  await page.click('#sort-share');
  await texts(page, 'tbody tr:first-child a').toEqual(['checks.js']);
  await page.click('#sort-guess');
  await texts(page, 'tbody tr:first-child a').toEqual(['ana.js']);
});

test.each(['light', 'dark'])('lines outside the filter keep a contrast of 4.5 in %s', async (colorScheme) => {
  const page = await open('#path=src/checks.js&who=human', { colorScheme });
  const contrast = await page.locator('#line-1 .t-kwd').evaluate((word) => {
    const luminance = (colour) =>
      colour
        .match(/\d+/g)
        .map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4)
        .reduce((total, part, index) => total + part * [0.2126, 0.7152, 0.0722][index], 0.05);
    const ratio =
      luminance(getComputedStyle(word).color) / luminance(getComputedStyle(word.closest('.card')).backgroundColor);
    return Math.max(ratio, 1 / ratio) * getComputedStyle(word.closest('.line')).opacity;
  });
  expect(contrast).toBeGreaterThan(4.5);
});

test('the theme is remembered', async () => {
  const page = await open('', { colorScheme: 'light' });
  await page.getByRole('button').click();
  await page.reload();
  expect(await page.evaluate(() => document.documentElement.style.colorScheme)).toBe('dark');
});
