import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CART, claudeSkipsSoldOut, NOTE, SKIP_SOLD_OUT, SOLD_OUT, shop, TAX, TRANSCRIPTS } from '../support/cart.mjs';
import { expectBlame, expectNewLines, reportRows } from '../support/pictures.mjs';
import { ANA, DAY, lines } from '../support/world.mjs';

describe.each(TRANSCRIPTS)('%s', (_, options) => {
  test("replace_all does not own a person's line that held the new text already", () => {
    const repo = shop();
    repo.append('cart.js', lines('// The subtotal is in cents.'));
    repo.claude('rename', options).edit('cart.js', 'sum', 'subtotal', { replaceAll: true });
    repo.append('cart.js', lines('export const subtotalOf = total;'));
    repo.commit();
    expectNewLines(
      repo,
      'cart.js',
      `claude | let subtotal = 0;
       claude | subtotal += item.price;
       claude | return subtotal;
       Dev    | // The subtotal is in cents.
       Dev    | export const subtotalOf = total;`,
    );
  });

  test("a short Edit does not own a person's line that holds the same words", () => {
    const repo = shop({ 'flags.yml': lines('cache: off', 'retries: 3') });
    repo.claude('turn it on', options).edit('flags.yml', 'off', 'true');
    repo.write('flags.yml', `verbose: true\n${repo.read('flags.yml')}colour: true\n`);
    expect(repo.owners('flags.yml')).toEqual(['Dev', 'claude', 'Ana Ruiz', 'Dev']);
  });

  test("a person's copy of Claude's line, in another function, is the person's", () => {
    const other = CART.replace('total', 'weight').replace('price', 'grams');
    const repo = shop({ 'cart.js': CART + other });
    claudeSkipsSoldOut(repo, options);
    repo.replace('cart.js', '    sum += item.grams;', `${SOLD_OUT}\n    sum += item.grams;`);
    repo.commit();
    expectNewLines(repo, 'cart.js', `claude | ${SOLD_OUT}\n Dev | ${SOLD_OUT}`);
  });

  test("an entry that a person models on Claude's is the person's, not mixed", () => {
    const entry = (name) => lines('  {', `    name: '${name}',`, '    enabled: true,', '  },');
    const repo = shop({ 'plans.js': `export default [\n${entry('free')}];\n` });
    repo.claude('add a plan', options).edit('plans.js', '];', `${entry('team')}];`);
    repo.replace('plans.js', '];', `${entry('enterprise')}];`);
    repo.commit();
    expect(repo.owners('plans.js').slice(5, 13)).toEqual([...Array(4).fill('claude'), ...Array(4).fill('Dev')]);
  });

  test("a colleague who adds the same common import as Claude's uncommitted edit keeps it", () => {
    const repo = shop();
    const withImport = ['export', "import fs from 'node:fs';\nexport"];
    repo.claude('import fs', options).edit('cart.js', ...withImport);
    repo.git('stash', '-q');
    repo.replace('cart.js', ...withImport);
    repo.append('cart.js', lines("export const saved = () => fs.readFileSync('cart.json');"));
    repo.commit('Load the cart', ANA);
    expectNewLines(repo, 'cart.js', '');
  });

  test("a colleague's own version of what Claude also wrote is hers", () => {
    const repo = shop();
    repo.claude('add tax', options).write('tax.js', TAX);
    repo.git('stash', '-qu');
    repo.write(
      'tax.js',
      lines(
        'export function taxOn(cents, country) {',
        '  const rate = VAT[country];',
        '  return Math.round(cents * rate);',
        '}',
      ),
    );
    repo.commit('Add tax', ANA);
    expectNewLines(repo, 'tax.js', '');
  });

  test("a person's own file, written after throwing Claude's away, is the person's", () => {
    const repo = shop();
    const suite = (...body) => lines("import { expect, test } from 'vitest';", '', ...body, '});');
    repo
      .claude('test it', options)
      .write(
        'cart.test.js',
        suite("test('adds the prices of all items', () => {", '  expect(total([{ price: 2 }, { price: 3 }])).toBe(5);'),
      );
    fs.rmSync(repo.path('cart.test.js'));
    repo.world.tick(DAY);
    repo.write(
      'cart.test.js',
      suite("test('refuses nonsense', async () => {", '  await expect(checkout(null)).rejects.toThrow();'),
    );
    repo.commit();
    expect(repo.owners('cart.test.js')).toEqual(Array(5).fill('Dev'));
  });

  test('a line belongs to the session that changed it last, and its neighbours stay with the first', () => {
    const repo = shop();
    const first = repo.claude('add tax', options).write('tax.js', TAX);
    const second = repo.claude('round down', options).read('tax.js').write('tax.js', TAX.replace('round', 'floor'));
    repo.commit();
    expect(repo.verdicts('tax.js').map(({ session }) => session)).toEqual(
      [first, first, first, second, first].map(({ id }) => id),
    );
  });

  test("a person's line between two of Claude's Writes stays theirs", () => {
    const repo = shop();
    const session = repo.claude('add tax', options).write('tax.js', TAX);
    repo.append('tax.js', lines(NOTE));
    session.read('tax.js').write('tax.js', repo.read('tax.js').replace('round', 'floor'));
    repo.commit();
    expect(repo.owners('tax.js')).toEqual([...Array(5).fill('claude'), 'Dev']);
  });

  test("a Write does not own the person's lines that it kept, after a Read of part of the file", () => {
    const repo = shop();
    const session = repo.claude('skip', options);
    repo.append('cart.js', lines(NOTE));
    session.result(session.call('Read', { file_path: repo.path('cart.js'), offset: 7, limit: 2 }), `7\t}\n8\t${NOTE}`);
    session.write('cart.js', repo.read('cart.js').replace(...SKIP_SOLD_OUT));
    // With no record of the rest of the file, the new line could have been a person's too.
    expectNewLines(repo, 'cart.js', `${options.inputsOnly ? 'claude?' : 'claude'} | ${SOLD_OUT}\n Dev | ${NOTE}`);
  });

  test("Claude's lines stay its own when a person wraps them in a block before the commit", () => {
    const repo = shop();
    repo.claude('add tax', options).write('tax.js', TAX);
    repo.write('tax.js', `if (TAXED) {\n${TAX.replace(/^(?=.)/gm, '  ')}}\n`);
    repo.commit();
    expect(repo.owners('tax.js')).toEqual(['Dev', ...Array(5).fill('claude'), 'Dev']);
  });

  test("Claude's function stays its own when a person moves it before the commit", () => {
    const repo = shop();
    repo.claude('add tax', options).edit('cart.js', 'sum;\n}\n', `sum;\n}\n${TAX}`);
    repo.write('cart.js', TAX + CART);
    repo.commit();
    expect(repo.owners('cart.js')).toEqual([...Array(5).fill('claude'), ...Array(7).fill('Ana Ruiz')]);
  });

  test('imports keep their owners when they are sorted before the commit', () => {
    const [money, rates, tax] = ['formatMoney', 'ratesByRegion', 'taxOnOrder'].map(
      (name) => `import { ${name} } from './${name}.js';`,
    );
    const repo = shop();
    repo.claude('import', options).edit('cart.js', 'export', `${lines(tax, money)}export`);
    repo.write('cart.js', lines(money, rates, tax) + CART);
    repo.commit();
    expect(repo.owners('cart.js').slice(0, 3)).toEqual(['claude', 'Dev', 'claude']);
  });

  test('removed lines go to whoever removed them, side by side', () => {
    const repo = shop();
    repo
      .claude('simplify', options)
      .edit('cart.js', '  for (const item of items) {\n    sum += item.price;\n  }\n', '');
    repo.replace('cart.js', '  let sum = 0;\n', '');
    expect(reportRows(repo)).toEqual(['modified cart.js: claude -3, human -1']);
  });

  test("a person who extends Claude's uncommitted paragraph shares that line only", () => {
    const repo = shop();
    const text = lines(
      '# Refunds',
      '',
      'Refunds go back to the card that paid for the order.',
      'They take five working days.',
    );
    repo.claude('document', options).write('refunds.md', text);
    repo.replace('refunds.md', 'for the order.', 'for the order, less postage.');
    expectBlame(
      repo,
      'refunds.md',
      `claude | # Refunds
       claude |
       mixed  | Refunds go back to the card that paid for the order, less postage.
       claude | They take five working days.`,
    );
  });

  test("a new file that takes a renamed file's old name inherits nothing", () => {
    const repo = shop();
    claudeSkipsSoldOut(repo, options);
    repo.git('mv', 'cart.js', 'basket.js');
    repo.commit();
    repo.write(
      'cart.js',
      lines('export function weigh(items) {', '  for (const item of items) {', SOLD_OUT, '  }', '}'),
    );
    repo.commit();
    expect(repo.owners('cart.js')).toEqual(Array(5).fill('Dev'));
    expectNewLines(repo, 'basket.js', `claude | ${SOLD_OUT}`);
  });

  test("a person's revert of Claude's commit is the person's", () => {
    const repo = shop();
    repo.claude('round', options).edit('cart.js', 'return sum;', 'return roundToFiveCents(sum);');
    repo.commit();
    repo.git('revert', '--no-edit', 'HEAD');
    expect(reportRows(repo, 'HEAD')).toEqual(['modified cart.js: human +1 -1']);
  });
});
