import { ANA, DAY, HOUR, lines, MINUTE, World } from './world.mjs';

/**
 * The demo's repository: a colleague's commit, one session committed, and another staged beside a hand edit.
 * With `discussesTax`, Claude proposes the first change, and the prompt behind it is only "yes".
 */
export function buildShop({ discussesTax = false } = {}) {
  const world = new World({ start: Date.now() - 22 * DAY });
  const repo = world.repository();
  const wait = (before) => world.tick(Date.now() - before - world.time);
  repo.write('CLAUDE.md', lines('Prices are in cents.'));
  repo.write(
    'src/cart.js',
    lines(
      'export function total(items) {',
      '  let sum = 0;',
      '  for (const item of items) {',
      '    sum += item.price;',
      '  }',
      '  return sum;',
      '}',
    ),
  );
  repo.commit('Add the cart', ANA);

  wait(2 * DAY + HOUR);
  const request = discussesTax ? 'why are totals lower than the invoices?' : 'add tax to the total';
  const session = repo
    .claude(request, { id: 'a7ba2a9c-0c1d-4e55-9a60-3f2b8c7d1e04' })
    .title('Tax')
    .read('CLAUDE.md')
    .read('src/cart.js');
  if (discussesTax) session.tell('Invoices add 20% tax, but total() does not. Shall I add it?').prompt('yes');
  session
    .write('src/tax.js', lines('export const RATE = 0.2;', 'export const tax = (cents) => Math.round(cents * RATE);'))
    .edit('src/cart.js', 'export function', "import { tax } from './tax.js';\nexport function")
    .edit('src/cart.js', 'return sum;', 'return sum + tax(sum);')
    .subagent('Write a test for tax()', (agent) =>
      agent
        .read('src/tax.js')
        .write('test/tax.test.js', lines("import { tax } from '../src/tax.js';", 'console.assert(tax(100) === 20);')),
    );
  repo.commit('Add tax');

  wait(2 * HOUR + 10 * MINUTE);
  repo
    .claude('skip sold-out items', { id: '5e19c0d2-77b4-4a0f-8d3e-b61a94f2c8aa' })
    .title('Sold-out items')
    .read('src/cart.js')
    .edit('src/cart.js', '    sum += item.price;', '    if (item.soldOut) continue;\n    sum += item.price;')
    .denied('Write', { file_path: '.env', content: 'SHOP_MODE=test\n' });

  wait(6 * MINUTE + 10_000);
  repo.append('src/cart.js', lines('// TODO: discounts'));
  repo.git('add', '-A');
  return repo;
}
