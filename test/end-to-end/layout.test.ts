import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { CART, claudeSkipsSoldOut, NOTE, SKIP_SOLD_OUT, SOLD_OUT, shop, TAX, TRANSCRIPTS } from '../support/cart.mjs';
import { expectBlame, expectNewLines } from '../support/pictures.mjs';
import { ANA, lines } from '../support/world.mjs';

const BIOME = fileURLToPath(new URL('../../node_modules/@biomejs/biome/bin/biome', import.meta.url));
const UNTIDY = lines(
  'export const describeOrder = order => {',
  "  const label = formatLabel(order.customer.displayName, order.shippingAddress, 'long')",
  '  const sizes = [',
  "    'small',",
  "    'large'",
  '  ]',
  '',
  '  return {label, sizes}',
  '}',
);

function format(repo, file) {
  expect(repo.spawn(process.execPath, [BIOME, 'format', '--write', file]).status).toBe(0);
}

describe.each(TRANSCRIPTS)('%s', (_, options) => {
  test('a formatter between edit and commit moves no line', () => {
    const repo = shop();
    repo.claude('describe orders', options).write('order.js', UNTIDY);
    repo.append('order.js', lines("export const CURRENCIES = ['EUR','CHF']"));
    format(repo, 'order.js');
    repo.commit();
    expectBlame(
      repo,
      'order.js',
      `claude | export const describeOrder = (order) => {
       claude |   const label = formatLabel(
       claude |     order.customer.displayName,
       claude |     order.shippingAddress,
       claude |     "long",
       claude |   );
       claude |   const sizes = ["small", "large"];
       claude |
       claude |   return { label, sizes };
       claude | };
       Dev    | export const CURRENCIES = ["EUR", "CHF"];`,
    );
  });

  test("a short Edit stays Claude's through a formatter", () => {
    const repo = shop({ 'cart.js': CART.replaceAll('  ', '\t') });
    repo.claude('skip', options).edit('cart.js', '\t\tsum +=', "    if(item.state==='sold-out'){continue}\n\t\tsum +=");
    format(repo, 'cart.js');
    expectNewLines(
      repo,
      'cart.js',
      `claude | if (item.state === "sold-out") {
       claude |   continue;
       claude | }`,
    );
  });

  test("Claude's re-spacing of a person's uncommitted lines leaves them the person's", () => {
    const repo = shop();
    repo.write('tax.js', TAX);
    const respaced = TAX.replaceAll('  ', '    ').replace('(cents * rate)', '(\n        cents * rate,\n    )');
    repo.claude('tidy up', options).read('tax.js').write('tax.js', respaced);
    repo.commit();
    expect(repo.owners('tax.js')).toEqual(Array(7).fill('Dev'));
  });

  test("a colleague's lines that Claude re-indents are marked reformatted, and hers with -w", () => {
    const repo = shop();
    const rewritten = CART.replace(...SKIP_SOLD_OUT).replace('  let', '\tlet');
    repo.claude('skip', options).read('cart.js').write('cart.js', rewritten);
    repo.commit();
    expectNewLines(repo, 'cart.js', `claude | let sum = 0;\n claude | ${SOLD_OUT}`);
    expect(repo.verdicts('cart.js').map(({ reformatted }) => reformatted)).toEqual([
      false,
      true,
      ...Array(6).fill(false),
    ]);
    expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`, '-w');
  });
});

test("Claude running the formatter on a person's uncommitted file takes nothing", () => {
  const repo = shop();
  repo.write('order.js', UNTIDY);
  const session = repo.claude('format it');
  const call = session.call('Bash', { command: 'npx biome format --write order.js' });
  format(repo, 'order.js');
  const signed = (sign, text) =>
    text
      .trimEnd()
      .split('\n')
      .map((line) => sign + line);
  const rows = [...signed('-', UNTIDY), ...signed('+', repo.read('order.js'))];
  const hunks = [{ oldStart: 1, oldLines: 9, newStart: 1, newLines: 10, lines: rows }];
  session.result(call, '', {
    stdout: '',
    bashEditDiff: { files: [{ filePath: repo.path('order.js'), hunks }], moreFiles: 0 },
  });
  repo.commit();
  expect(repo.owners('order.js')).toEqual(Array(10).fill('Dev'));
});

test("a commit that only formats is the reformatter's, and -w sees through it", () => {
  const repo = shop();
  repo.claude().write('order.js', UNTIDY);
  repo.commit();
  format(repo, 'order.js');
  repo.commit('Format', ANA);
  const changed = repo.verdicts('order.js').toSpliced(7, 1);
  expect(changed).toMatchObject(Array(9).fill({ actor: 'human', author: ANA, reformatted: true }));
  expect(repo.owners('order.js', '-w')).toEqual(Array(10).fill('claude'));
});

test('an ignored revision is seen through, however it is named', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  repo.commit();
  repo.write('cart.js', repo.read('cart.js').replaceAll('  ', '\t'));
  const tabs = repo.commit('Use tabs');
  const picture = `claude | ${SOLD_OUT}`;
  expect(repo.owners('cart.js')[3]).toBe('Dev');
  expectNewLines(repo, 'cart.js', picture, '--ignore-rev', tabs.slice(0, 8));
  repo.write('../revs', lines(tabs));
  expectNewLines(repo, 'cart.js', picture, '--ignore-revs-file', '../revs');
  repo.write('.git-blame-ignore-revs', `\uFEFF# Tabs\r\n${tabs}\r\n\r\n`);
  expectNewLines(repo, 'cart.js', picture);
});

test('when an Edit normalises line endings, only its own line counts as written', () => {
  const repo = shop({ 'cart.js': CART.replace('\n', '\r\n') });
  claudeSkipsSoldOut(repo);
  repo.commit();
  const written = repo.verdicts('cart.js').map(({ reformatted }) => !reformatted);
  expect(written).toEqual([true, false, false, true, false, false, false, false]);
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`, '-w');
});

test("-M and -C follow Claude's lines when a person moves them", () => {
  const repo = shop();
  repo.claude().edit('cart.js', 'sum;\n}\n', `sum;\n}\n${TAX}`);
  repo.commit();
  repo.write('cart.js', TAX + CART);
  repo.commit('Move up');
  expect(repo.owners('cart.js')[0]).toBe('Dev');
  expect(repo.owners('cart.js', '-M').slice(0, 4)).toEqual(Array(4).fill('claude'));
  repo.write('cart.js', CART);
  repo.write('tax.js', lines(NOTE) + TAX);
  repo.commit('Move out');
  expect(repo.owners('tax.js').slice(0, 5)).toEqual(Array(5).fill('Dev'));
  expect(repo.owners('tax.js', '-C').slice(0, 5)).toEqual(['Dev', ...Array(4).fill('claude')]);
});

test("a comma that Claude adds to a person's uncommitted JSON line leaves it theirs", () => {
  const repo = shop();
  repo.write('app.json', lines('{', '  "name": "storefront"', '}'));
  repo.claude().edit('app.json', '"storefront"', '"storefront",\n  "currency": "EUR"');
  repo.commit();
  expect(repo.owners('app.json')).toEqual(['Dev', 'Dev', 'claude', 'Dev']);
});

test("a paragraph of Claude's stays its own when it is re-wrapped before the commit", () => {
  const repo = shop();
  const paragraph = 'Refunds go back to the card that paid for the order, and take five working days to arrive.';
  repo.claude().write('refunds.md', lines(paragraph));
  repo.write('refunds.md', lines(paragraph.replace('that paid', 'that\npaid').replace('five ', 'five\n'), 'Ask Ana.'));
  expect(repo.owners('refunds.md')).toEqual(['claude', 'claude', 'claude', 'Dev']);
});

test("re-indenting that is not committed yet is the user's, and -w sees through it", () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  repo.commit();
  repo.write('cart.js', repo.read('cart.js').replaceAll('  ', '\t'));
  expect(repo.verdicts('cart.js')[3]).toMatchObject({ actor: 'human', reformatted: true, commit: null });
  expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}`, '-w');
});

describe('a formatter that sorts what it wraps leaves the lines mixed', () => {
  const attributes = ['type="submit"', 'onClick={submitOrder}', 'className="primary wide"'];
  const oneLine = [`    {ready && <Button ${attributes.join(' ')} />}`];
  const wrapped = (list) => [
    '    {ready && (',
    '      <Button',
    ...list.map((text) => `        ${text}`),
    '      />',
    '    )}',
  ];
  const form = (...middle) =>
    lines('  <form className="checkout-form">', ...middle, '    <p>We keep no card.</p>', '  </form>');

  test.for([
    ['in a new file', null, oneLine, wrapped(attributes.toSorted())],
    ['as all that an edit added', form(), oneLine, wrapped(attributes.toSorted())],
    ['when it joins them', form(), wrapped(attributes.toSorted()), oneLine],
  ])('%s', ([, before, written, formatted]) => {
    const repo = shop(before ? { 'pay.jsx': before } : {});
    repo.claude().write('pay.jsx', form(...written));
    repo.write('pay.jsx', form(...formatted));
    repo.commit();
    expect(repo.owners('pay.jsx').slice(1, -2)).toEqual(formatted.map(() => 'mixed'));
  });
});

test('the short lines of a small new file stay certain when a person alters its one long line', () => {
  const repo = shop();
  repo.claude().write('README.md', lines('# Shop', '', 'A tiny shop. Run `npm test`.'));
  repo.replace('README.md', 'A tiny shop.', 'A tiny shop by Sol.');
  expect(repo.owners('README.md')).toEqual(['claude', 'claude', 'mixed']);
});
