import fs from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { shopAfter } from '../support/other-agents.mjs';
import { buildShop } from '../support/shop.mjs';
import { lines, World } from '../support/world.mjs';
import { launchChromium } from './browser.mjs';
import { openIn, pageOf, texts } from './pages.mjs';

let browser;
let shop;
beforeAll(async () => {
  browser = await launchChromium();
  shop = pageOf(buildShop());
});
afterAll(() => browser?.close());

const open = (url, options) => openIn(browser, url, options);

test('the map leads to a file, and a line to its prompt and its edit', async () => {
  const page = await open(shop);
  await texts(page, '.notice').toEqual(['This page contains prompts and source code']);
  const tile = page.getByRole('link', { name: 'src/cart.js · 10 lines · Claude 30% · People 10% · Unrecorded 60%' });
  const [whole, claude] = [await tile.boundingBox(), await tile.locator('.claude').boundingBox()];
  expect(claude.width / whole.width).toBeCloseTo(0.3);
  await tile.click();
  await texts(page, '#line-8 .t-kwd').toEqual(['return']);
  await texts(page, '#line-8 .gutter .name').toEqual(['Claude a7ba2a9c']);
  await page.click('#line-8');
  await texts(page, '.detail blockquote').toEqual(['add tax to the total']);
  await texts(page, '.diff .removed, .diff .here').toEqual(['-  return sum;', '+  return sum + tax(sum);']);
  await page.reload();
  await texts(page, '[aria-selected] .number').toEqual(['8']);
  await page.goBack();
  await texts(page, 'h1').toEqual(['shop/']);
});

test('where an edit recorded only a piece of a line, the page shows the whole line, as `why` does', async () => {
  const repo = new World().repository({ 'cart.js': lines('let sum = 0;', 'sum += item.price;') });
  repo.claude('count cents', { inputsOnly: true }).edit('cart.js', 'item.price', 'item.priceInWholeCents');
  const page = await open(pageOf(repo));
  await page.click('#line-2');
  await texts(page, '.diff .removed, .diff .here').toEqual(['-sum += item.price;', '+sum += item.priceInWholeCents;']);
});

test('each line has the words that `why` gives for that line, and a person’s has its commit’s body', async () => {
  const names = ['rejectEmptyCart', 'roundToCents', 'capDiscount', 'requireAddress', 'blockEmbargoed', 'logRefund'];
  const reason = 'because the auditors found orders last spring that slipped through without anybody noticing';
  const rules = names.map((name, index) => `${index + 1}. Write ${name} for every order, ${reason}.`);
  const code = names.flatMap((name) => [`export function ${name}(order) {`, ...Array(6).fill('  step();'), '}']);
  const repo = new World().repository({ 'README.md': lines('Shop') });
  const session = repo.claude(lines('Please implement these business rules in one module.', ...rules));
  session.tell('I will start with the module.').write('rules.js', lines(...code));
  repo.commit('Add the rules');
  repo.append('rules.js', lines('export const LIMIT = 5;'));
  repo.commit('Set a limit\n\nThe bank refuses more than five attempts.');
  const page = await open(`${pageOf(repo)}#path=rules.js`);
  const flowed = (text) => text.replace(/\s+/g, ' ').trim();
  const shown = async (line) => {
    await page.click(`#line-${line}`);
    const parts = page.locator(
      '.detail > :is(.purpose, blockquote, .commit), .detail > h2:has(+ :is(.purpose, blockquote, .commit))',
    );
    return flowed((await parts.allTextContents()).join(' '));
  };
  for (const line of [1, 12, 33, 36, 41, 49])
    expect(await shown(line)).toBe(flowed(repo.text('why', '--full', `rules.js:${line}`).split('\n\n')[1]));
  expect(await shown(49)).toContain('The bank refuses more than five attempts.');
  expect(await shown(33)).toContain(rules[4]);
  expect(await shown(33)).not.toContain(rules[1]);
  await page.click('summary');
  await texts(page, 'details pre').toContainEqual(expect.stringContaining(rules.join('\n')));
});

test('another agent has one name in the heading, the legend and a column of its own', async () => {
  const page = await open(pageOf(shopAfter('codex').repo));
  await texts(page, '.size').toEqual([expect.stringContaining('Codex')]);
  await texts(page, 'th.of-share').toEqual(['Codex']);
  await texts(page, 'tr:has(a[href$="=vat.js"]) .of-share').toEqual(['100%']);
  await page.getByRole('link', { name: /^Codex \d+%/ }).click();
  await texts(page, '.chip').toEqual([expect.stringMatching(/^Codex: \d+ lines/)]);
  await texts(page, '#filter-bot').toEqual([]);
});

test('a session or a person filters the files and the lines', async () => {
  const page = await open(shop);
  await page.getByRole('link', { name: /^Claude 5e19c0d2/ }).click();
  await texts(page, 'tbody a').toEqual(['src/cart.js']);
  await page.click('tbody a');
  await texts(page, '.line:not(.unmatched) .number').toEqual(['5']);
  await texts(page, '.detail blockquote').toEqual(['skip sold-out items']);
  await page.getByRole('link', { name: /^Dev/ }).click();
  await texts(page, '.line:not(.unmatched) .number').toEqual(['10']);
  await page.click('.chip');
  await texts(page, '.line.unmatched').toEqual([]);
});

test('the keyboard alone reaches a file, its lines and the filters', async () => {
  const page = await open(shop);
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
      expect(presses).toBeLessThan(30);
      await page.keyboard.press('Tab');
    }
  };
  await tabTo('input');
  await page.keyboard.type('CART');
  await tabTo('tbody a');
  await page.keyboard.press('Enter');
  await page.waitForSelector('#code:focus');
  for (const key of ['ArrowDown', 'n', 'n']) await page.keyboard.press(key);
  await texts(page, '.detail blockquote').toEqual(['skip sold-out items']);
  await tabTo('#filter-human');
  await page.keyboard.press('Enter');
  await texts(page, '.line.unmatched .number').toEqual([...'123456789']);
  expect(await page.locator('#filter-human:focus').count()).toBe(1);
});

test('it follows the system’s light or dark, and a button overrules that', async () => {
  const page = await open(shop, { colorScheme: 'dark' });
  const brightness = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)));
  expect(await brightness()).toBeLessThan(50);
  await page.getByRole('button').click();
  expect(await brightness()).toBeGreaterThan(200);
});

test('prompts, paths, names and code stay text', async () => {
  const nasty = '</script><!--<script><img src=x onerror=alert(1)>"\'&amp;$&';
  const repo = new World().repository({ constructor: lines('one') });
  const path = `__proto__/<img src=x onerror=alert(1)>&line=2#%41".html`;
  repo.claude(nasty).title(nasty).write(path, lines(nasty, 'reversed \u202e text'));
  repo.commit(nasty);
  repo.append(path, lines('by hand'));
  repo.commit('More', { name: 'A&amp;"B" C', email: 'b@example.com' });

  const page = await open(pageOf(repo));
  await page.locator('tbody a', { hasText: '__proto__' }).click();
  await texts(page, 'h1').toEqual([`shop/${path}`]);
  await texts(page, '.line code').toEqual([nasty, 'reversed \\u202e text', 'by hand']);
  await texts(page, '#line-3 .name').toEqual(['A&amp;"B" C']);
  await page.click('#line-1');
  await texts(page, 'blockquote, .about').toEqual([nasty, nasty]);
  await texts(page, '.here').toEqual([`+${nasty}`]);
  expect(await page.locator('img').count()).toBe(0);
});

test('its policy stops any other script', async () => {
  const file = new URL('other.html', shop);
  fs.writeFileSync(file, `${fs.readFileSync(new URL(shop))}<script>document.title = 'ran'</script>`);
  const page = await browser.newPage({ offline: true });
  onTestFinished(() => page.close());
  await page.goto(file.href);
  expect(await page.title()).toBe('shop · cc-blame');
});

test('guesses are marked, and a file with no text to show says why', async () => {
  const repo = new World().repository({ 'logo.png': Buffer.from([0, 1]), '.env': lines('A=1'), empty: '' });
  repo.write('a.js', lines('/* one', 'two */'));
  repo.commit('Guess\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  const url = pageOf(repo, '--no-prompts');
  const page = await open(`${url}#path=a.js&line=2`);
  await texts(page, '.notice').toEqual(['This page contains source code, and no prompts']);
  await texts(page, '.verdict').toEqual(['Claude probably wrote this line.']);
  await texts(page, '#line-1 .gutter').toEqual([expect.stringContaining('Claude?')]);
  await texts(page, '#line-2 .t-cmnt').toEqual(['two */']);
  for (const [path, reason] of Object.entries({
    'logo.png': 'is binary',
    '.env': 'may hold secrets',
    empty: 'is empty',
  })) {
    await page.goto(`${url}#path=${path}`);
    await texts(page, '.empty').toEqual([expect.stringContaining(reason)]);
  }
});

test('a link to a line far down a long file brings it into view', async () => {
  const long = Array.from({ length: 3000 }, (_, index) => `const value${index} = ${index};\n`).join('');
  const page = await open(`${pageOf(new World().repository({ 'long.js': long }))}#path=long.js&line=2500`);
  await texts(page, '[aria-selected] .number').toEqual(['2500']);
  const { y } = await page.locator('#line-2500').boundingBox();
  expect(y).toBeGreaterThan(100);
  expect(y).toBeLessThan(700);
});
