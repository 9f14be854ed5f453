import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { logCall } from '../../support/audit-log.mjs';
import { backOut } from '../../support/back-out.mjs';
import { onWindows } from '../../support/platform.mjs';
import { ANA, lines, World } from '../../support/world.mjs';

const OPEN = 'function totalOfBasket(basket) {';
const SUM = '  const sumOfPrices = addUpPrices(basket.items);';
const TAX = '  const taxOnBasket = lookUpTaxRate(basket.country);';
const SHIPPING = '  const shippingFee = quoteCourier(basket.weight);';
const RETURN = '  return sumOfPrices * taxOnBasket + shippingFee;';
const CART = lines(OPEN, SUM, TAX, SHIPPING, RETURN, '}');
const NEW_SUM = '  const sumOfPrices = addUpPrices(basket.items.filter(isInStock));';
const COUPON = '  applyCouponsToBasket(basket, todaysCoupons);';
const NOTE = '// Ask the warehouse about oversized parcels.';
const DRAFT = '  reserveStockForBasket(basket, warehouseNorth);';
const shop = (files = {}) => new World().repository({ 'cart.js': CART, ...files });
/** What Claude Code attaches to a command's result when it has compared the files before and after. */
const seen = (repo, files) => ({
  bashEditDiff: {
    files: Object.entries(files).map(([name, { added, removed }]) => ({
      filePath: repo.path(name),
      created: added !== undefined,
      deleted: removed !== undefined,
      hunks: [
        {
          newStart: 1,
          lines: (added ?? removed)
            .trimEnd()
            .split('\n')
            .map((line) => (added ? '+' : '-') + line),
        },
      ],
    })),
  },
});
const isClean = (repo) => repo.git('status', '--porcelain', '--ignored') === '';

describe.for([
  ['patches', {}],
  ['tool inputs alone', { inputsOnly: true }],
])('with %s', ([, options]) => {
  test.for(['uncommitted', 'committed'])('%s work goes, what it replaced returns, and later work stays', (state) => {
    const repo = shop();
    const session = repo.claude('Change the cart', options);
    session.edit('cart.js', SUM, `${NEW_SUM}\n${COUPON}`).edit('cart.js', `${SHIPPING}\n`, '');
    session.write('coupons.js', lines('export const todaysCoupons = loadCouponsForToday();'));
    if (state === 'committed') repo.commit();
    repo.write('cart.js', lines(NOTE) + repo.read('cart.js'));
    if (state === 'committed') repo.commit('Add a note', ANA);
    const status = repo.git('status', '--porcelain');
    repo.text('sessions', 'last', '--patch');
    expect(repo.git('status', '--porcelain')).toBe(status);

    expect(backOut(repo, session)).toBe('');
    expect(repo.read('cart.js')).toBe(lines(NOTE) + CART);
    expect(fs.existsSync(repo.path('coupons.js'))).toBe(false);
  });

  test('a line that it rewrote several times, across commits, goes back to the first text', () => {
    const repo = shop();
    const session = repo.claude('Change the sum', options).edit('cart.js', 'basket.items', 'basket.goodsInStock');
    repo.commit();
    session.edit('cart.js', 'goodsInStock', 'goodsOnShelves').edit('cart.js', 'goodsOnShelves', 'goodsForSale');
    expect(backOut(repo, session)).toBe('');
    expect(repo.read('cart.js')).toBe(CART);
  });

  test.for(['a person', 'another session'])('text that %s had written and not committed returns', (writer) => {
    const repo = shop();
    if (writer === 'a person') repo.replace('cart.js', TAX, `${DRAFT}\n${TAX}`);
    else repo.claude('Reserve stock', options).edit('cart.js', TAX, `${DRAFT}\n${TAX}`);
    const before = repo.read('cart.js');
    const session = repo.claude('Coupons instead', options).edit('cart.js', DRAFT, COUPON);
    repo.commit();
    expect(backOut(repo, session)).toBe('');
    expect(repo.read('cart.js')).toBe(before);
  });

  test('a line that a person has altered since stays, its original does not return, and both are listed', () => {
    const repo = shop();
    const session = repo.claude('Change the sum', options).edit('cart.js', SUM, `${NEW_SUM}\n${COUPON}`);
    repo.replace('cart.js', 'isInStock', 'isOnSale');
    expect(backOut(repo, session)).toContain(
      'cart.js: line 2 stays, and 1 removed line does not return (someone has changed it since)',
    );
    expect(repo.read('cart.js')).toBe(CART.replace(SUM, NEW_SUM.replace('isInStock', 'isOnSale')));
  });

  test.for([
    ['tabs', CART.replaceAll('  ', '\t')],
    ['CRLF', CART.replaceAll('\n', '\r\n')],
    ['no final newline', CART.trimEnd()],
    ['a byte-order mark', `\uFEFF${CART}`],
  ])('a file with %s comes back byte for byte', ([, text]) => {
    const repo = shop({ 'cart.js': text });
    const session = repo.claude('Change the cart', options).edit('cart.js', SUM.trim(), NEW_SUM.trim());
    session.edit('cart.js', 'shippingFee;\n}', `shippingFee + wrappingFee;\n}\n${NOTE}`);
    expect(backOut(repo, session)).toBe('');
    expect(repo.read('cart.js')).toBe(text);
  });
});

test('where git converts line endings, the patch applies to the converted file', () => {
  const repo = shop({ '.gitattributes': '*.js text eol=crlf\n', 'cart.js': CART.replaceAll('\n', '\r\n') });
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('cart.js')).toBe(CART.replaceAll('\n', '\r\n'));
});

test('bytes that are not UTF-8 return from the commit', () => {
  const text = Buffer.from(CART.replace('basket.country', '"Österreich"'), 'latin1');
  const repo = shop({ 'cart.js': text });
  const session = repo.claude().bash('rm cart.js', seen(repo, { 'cart.js': { removed: CART } }));
  expect(backOut(repo, session)).toBe('');
  expect(fs.readFileSync(repo.path('cart.js'))).toEqual(text);
});

test.for(['my cart.js', 'größe "1"\\.js', 'tab\there.js', '-p.js'])('the name %j survives the patch', (name) => {
  const repo = shop({ [name]: CART });
  const session = repo.claude().edit(name, SUM, NEW_SUM).write(`new/${name}`, lines(COUPON)).write(`empty/${name}`, '');
  expect(backOut(repo, session)).toBe('');
  expect(isClean(repo)).toBe(true);
});

test.skipIf(onWindows).for(['uncommitted', 'committed'])(
  'files that it deleted or renamed return with their modes (%s)',
  (state) => {
    const repo = shop({ 'bin/ship.sh': lines('#!/bin/sh', 'send_parcels --to courier'), 'docs/a.md': lines(NOTE) });
    fs.chmodSync(repo.path('bin/ship.sh'), 0o755);
    const start = repo.commit();
    const session = repo.claude();
    session.bash('rm bin/ship.sh', seen(repo, { 'bin/ship.sh': { removed: repo.read('bin/ship.sh') } }));
    session.bash('rm -r docs', seen(repo, { 'docs/a.md': { removed: NOTE } }));
    session.bash('mv cart.js basket.js', seen(repo, { 'cart.js': { removed: CART }, 'basket.js': { added: CART } }));
    session.edit('basket.js', SUM, NEW_SUM);
    if (state === 'committed') repo.commit();
    expect(repo.text('sessions', 'last')).toMatch(
      /What it deleted or replaced\n {2}bin\/ship\.sh {2}−2 \(the whole file\)/,
    );
    expect(repo.json('sessions', 'last').deleted).toContainEqual({
      path: 'basket.js',
      lines: 1,
      guessed: 0,
      wholeFile: false,
    });
    expect(backOut(repo, session)).toBe('');
    repo.git('add', '-A');
    expect(repo.git('diff', '--cached', '--raw', start)).toBe('');
  },
);

test('a rename with no other change is undone if it was seen, and else listed', () => {
  const repo = shop();
  const files = { 'cart.js': { removed: CART }, 'basket.js': { added: CART } };
  const first = repo.claude().bash('mv cart.js basket.js', seen(repo, files));
  repo.git('add', '-A');
  expect(backOut(repo, first)).toBe('');
  expect(repo.read('cart.js')).toBe(CART);
  expect(backOut(repo, repo.claude().bash('mv cart.js till.js'))).toContain(
    'till.js: its new name stays (only a guess)',
  );
});

test('its work is backed out of a file that someone has renamed since', () => {
  const repo = shop();
  const session = repo.claude().edit('cart.js', SUM, NEW_SUM);
  repo.commit();
  repo.git('mv', 'cart.js', 'basket.js');
  repo.commit('Rename', ANA);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('basket.js')).toBe(CART);
});

test('a file that it created stays for the lines that others have added', () => {
  const repo = shop();
  const session = repo.claude().write('coupons.js', lines(COUPON, DRAFT));
  repo.append('coupons.js', lines(NOTE));
  backOut(repo, session);
  expect(repo.read('coupons.js')).toBe(lines(NOTE));
});

test('lines that it moved go back, and a deletion that someone has undone is not undone twice', () => {
  const repo = shop();
  const session = repo.claude().edit('cart.js', lines(SUM, TAX, SHIPPING), lines(SHIPPING, SUM, TAX));
  session.edit('cart.js', lines(RETURN), '');
  repo.commit();
  repo.replace('cart.js', '}', `${RETURN}\n}`);
  backOut(repo, session);
  expect(repo.read('cart.js')).toBe(CART);
});

test("a person's uncommitted line that it only deleted returns", () => {
  const repo = shop();
  repo.replace('cart.js', TAX, `${DRAFT}\n${TAX}`);
  const before = repo.read('cart.js');
  const session = repo.claude().edit('cart.js', lines(DRAFT), '').edit('cart.js', RETURN, `${COUPON}\n${RETURN}`);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('cart.js')).toBe(before);
});

test.for([
  ['shows its tabs as spaces', CART.replaceAll('  ', '\t'), DRAFT.replace('  ', '\t')],
  ['had a secret', CART, `  const courierToken = "ghp_${'a1B2c3'.repeat(6)}";`],
])('a rewrite stays when the uncommitted line that it replaced %s', ([, text, draft]) => {
  const repo = shop({ 'cart.js': text });
  repo.replace('cart.js', '}', `${draft}\n}`);
  const session = repo
    .claude()
    .edit('cart.js', draft.trim(), COUPON.trim())
    .edit('cart.js', SUM.trim(), NEW_SUM.trim());
  expect(backOut(repo, session)).toContain(
    'cart.js: line 6 stays, and 1 removed line does not return (the text from before was not kept exactly)',
  );
  expect(repo.read('cart.js')).toBe(text.replace('}', `${draft.replace(draft.trim(), COUPON.trim())}\n}`));
});

test('a committed line with a secret returns from git', () => {
  const secret = `  const courierToken = "ghp_${'a1B2c3'.repeat(6)}";`;
  const text = CART.replace(TAX, `${secret}\n${TAX}`);
  const repo = shop({ 'cart.js': text });
  const session = repo.claude().edit('cart.js', secret, COUPON);
  expect(backOut(repo, session)).toBe('');
  expect(repo.read('cart.js')).toBe(text);
});

test('guesses, binary files and files elsewhere are listed and left alone', () => {
  const repo = shop({ 'logo.png': Buffer.from([137, 0, 1]) });
  logCall(repo.world, 'Edit', { file_path: repo.path('cart.js') });
  repo.replace('cart.js', SUM, NEW_SUM);
  expect(repo.run('sessions', 'last', '--patch')).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringMatching(/cart\.js: line 2 stays.*\(only a guess\)\n.*nothing of session/),
  });
  repo.claude().bash('cp logo.png icon.png').write('../notes.md', lines(NOTE));
  expect(repo.run('sessions', 'last', '--patch').stderr).toContain(
    lines('  icon.png: the whole file (binary, or a link)', '  ~/notes.md: the whole file (outside the repository)'),
  );
});

test('an ignored file that it created goes', () => {
  const repo = shop({ '.gitignore': 'out/\n' });
  expect(backOut(repo, repo.claude().write('out/coupons.js', lines(COUPON)))).toBe('');
  expect(isClean(repo)).toBe(true);
});

test('a wrong call names its cause', () => {
  const repo = shop();
  repo.claude().edit('cart.js', SUM, NEW_SUM);
  expect(repo.run('sessions', 'zzz', '--patch')).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining("'zzz'"),
  });
  expect(repo.run('sessions', '--patch')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs a session'),
  });
});
