// Scripts and substitutions that really run, in a file that also has a person's uncommitted lines.
import { expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';

const CART = lines(
  'export function total(items) {',
  '  let sum = 0;',
  '  for (const item of items) sum += item.price;',
  '  return sum;',
  '}',
);
const HAND = 'export const count = (items) => items.reduce((n, item) => n + item.quantity, 0);';
const node = (...rows) =>
  `node - <<'END'\nconst fs = require('fs'), assert = require('assert');\nconst text = fs.readFileSync('cart.js', 'utf8');\n${rows.join('\n')}\nEND`;
const save = (value) => `fs.writeFileSync('cart.js', ${value});`;

// In a picture, `c` is a line of Claude's, proven or guessed, and `h` is the person's.
test.for([
  [
    'a range of lines',
    'hcchh',
    node(
      "const rows = text.split('\\n');",
      "rows.splice(1, 3, '  const prices = items.map(priceOf);', '  return sumOf(prices);');",
      save("rows.join('\\n')"),
    ),
  ],
  ['a regular expression with a group', 'hhchhh', node(save("text.replace(/(item)\\.price/, '$1.cents')"))],
  [
    'a template in a loop',
    'hhhhhhcc',
    node("for (const n of [1, 2]) fs.appendFileSync('cart.js', 'export const discountRate' + n + ' = ' + n + ';\\n');"),
  ],
  [
    'a check of the person’s line',
    'hhhchh',
    node(`assert(text.includes('${HAND}'));`, save("text.replace('return sum', 'return Math.round(sum)')")),
  ],
  ['a word that the person’s line has too', 'hhchhh', "sed -i.bak 's/item.price/item.quantity/' cart.js"],
  [
    'two substitutions in one line',
    'hccchh',
    "sed -i.bak 's/sum/cents/' cart.js && sed -i.bak 's/price/amount/' cart.js",
  ],
  [
    'a substitution that only removes',
    'hchhhh',
    "sed -i.bak 's/let sum = 0/let sum/; s/export function zero//' cart.js",
  ],
  ['groups that change places', 'hhchhh', "perl -pi -e 's/(sum) \\+= (item.price)/$1 = $2 + $1/' cart.js"],
  ['a line after every match', 'hhchchchh', "sed -i.bak '/sum/a\\\n  // checked\n' cart.js"],
  [
    'a block before the person’s line',
    'hhhhhcch',
    "perl -pi -e 's{^export const}{// Counts the items.\\n// An empty cart has none.\\nexport const}' cart.js",
  ],
  ['white space alone', 'hhhhhh', "perl -pi -e 's/\\r?\\n/\\r\\n/' cart.js"],
  [
    'awk',
    'hhchhhh',
    `awk '{ print } /let sum/ { print "  if (!items) return NO_TOTAL;" }' cart.js > t && mv t cart.js`,
  ],
  ['a shell function', 'hhhhhhc', `add() { echo "$2" >> "$1"; }; add cart.js 'export const FREE_DELIVERY = 5000;'`],
])('%s: %s', ([, picture, command]) => {
  const repo = new World().repository({ 'cart.js': CART, '.gitignore': '*.bak\n' });
  repo.append('cart.js', lines(HAND));
  repo.claude().bash(command);
  repo.commit();
  const letters = repo
    .owners('cart.js')
    .map((owner) => (owner.startsWith('claude') ? 'c' : owner === 'Dev' ? 'h' : '?'));
  expect(letters.join('')).toBe(picture);
});

test('a script that types a range again does not take the person’s line in it', () => {
  const repo = new World().repository({ 'cart.js': CART.repeat(2) });
  repo.append('cart.js', lines(HAND));
  const block = JSON.stringify(
    lines('// Counts every piece in the cart.', HAND, 'export const NO_ITEMS = Object.freeze([]);'),
  );
  repo
    .claude()
    .read('cart.js')
    .bash(node(save(`text.slice(0, text.indexOf('export const')) + ${block}`)));
  expect(repo.owners('cart.js').slice(10)).toEqual(['claude', 'Dev', 'claude']);
});
