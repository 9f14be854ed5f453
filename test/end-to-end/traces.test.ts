import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';

const CART = lines(
  'const { withTax } = require("./tax.js");',
  'exports.total = (sum) => withTax(sum);',
  'exports.total(-1);',
);
const TAX = lines('exports.withTax = (sum) => {', '  return sum * 1.2;', '};');
const GUARD = "  if (sum < 0) throw new RangeError('a negative sum');";
const FROM_CI = lines(
  'RangeError: a negative sum',
  '    at withTax (/home/runner/work/shop/shop/src/tax.js:2:22)',
  '    at total (/home/runner/work/shop/shop/src/cart.js:2:26)',
  '    at run (/home/runner/work/shop/shop/node_modules/runner/src/cart.js:1:1)',
);

function guardedShop(more = {}) {
  const repo = new World().repository({ 'src/cart.js': CART, 'src/tax.js': TAX, ...more });
  const session = repo.claude('refuse a negative sum').edit('src/tax.js', '  return', `${GUARD}\n  return`);
  repo.commit();
  return { repo, session };
}

const ask = (repo, input, ...args) => repo.askWith({ input }, 'why', '-', ...args);
const places = (repo, ...args) =>
  repo
    .json('why', ...args)
    .files.flatMap(({ path, ranges }) => ranges.map(({ start, end }) => `${path}:${start}-${end}`));

test('a place may have a column, be an address or a row of a trace, or be a path of another machine', () => {
  const { repo } = guardedShop();
  for (const place of [
    'src/tax.js:2:22',
    `${pathToFileURL(repo.path('src/tax.js'))}:2:22`,
    '/home/runner/work/shop/shop/src/tax.js:2',
    'D:\\a\\shop\\src\\tax.js:2:22',
    '    at withTax (/app/src/tax.js:2:22)',
    'https://example.com/ana/shop/blob/main/src/tax.js#L2',
  ])
    expect(places(repo, place), place).toEqual(['src/tax.js:2-2']);
});

test('several places are answered file by file', () => {
  const { repo } = guardedShop();
  expect(places(repo, 'src/tax.js:4', 'src/cart.js:1', './src/tax.js:2')).toEqual([
    'src/tax.js:2-2',
    'src/tax.js:4-4',
    'src/cart.js:1-1',
  ]);
});

test('a real trace gives each frame of ours with its author and purpose, and names the newest', () => {
  const { repo, session } = guardedShop();
  const { stderr } = spawnSync(process.execPath, [repo.path('src/cart.js')], { encoding: 'utf8' });
  const rows = ask(repo, stderr).stdout.split('\n');
  expect(rows.slice(0, 4)).toEqual([
    expect.stringMatching(`^src/tax.js:2  exports.withTax  Claude ${session.id.slice(0, 8)}, `),
    `    ${GUARD.trim()}`,
    '    refuse a negative sum',
    expect.stringMatching(/^src\/cart.js:2 {2}exports.total {2}You, /),
  ]);
  expect(rows.slice(10).join('\n')).toMatch(
    /^\d frames outside this repository. The newest line is src\/tax.js:2.\n`cc-blame why src\/tax.js:2`/,
  );
});

test('--rev names the commit that ran, and without it a line that is gone is said to be', () => {
  const { repo } = guardedShop();
  repo.write('src/tax.js', lines('exports.withTax = (sum) => sum;'));
  repo.commit();
  expect(ask(repo, FROM_CI).stdout).toMatch(/^src\/tax.js:2: the file has no such line.*--rev/);
  expect(JSON.parse(ask(repo, FROM_CI, '--rev', 'HEAD~', '--json').stdout)).toMatchObject({
    files: [{ path: 'src/tax.js', ranges: [{ actor: 'claude' }] }, { path: 'src/cart.js' }],
    frames: [
      { path: 'src/tax.js', line: 2, column: 22, function: 'withTax', status: 'found', newest: true },
      { path: 'src/cart.js', status: 'found', newest: false },
      { path: null, status: 'outside' },
    ],
  });
});

test('it says so when files fit equally, and when lines are equally new', () => {
  const { repo } = guardedShop({ 'lib/tax.js': TAX });
  expect(ask(repo, lines('/app/tax.js:1', 'src/cart.js:1', 'src/cart.js:3')).stdout).toMatch(
    /fits 2 files equally: lib\/tax.js and src\/tax.js.*newest lines are src\/cart.js:1 and src\/cart.js:3/s,
  );
  expect(repo.ask('why', '/app/tax.js:1').stderr).toMatch(/2 files fit .* equally: lib\/tax.js, src\/tax.js/);
});

test.each([
  [
    '    at run (/srv/payroll/pay.js:1:1)\n    at node:internal/main:2:1',
    /no frame of this trace is in this repository/,
  ],
  ['All tests pass.', /no stack frame.*2>&1/s],
])('the input %j is refused with its reason', (input, message) => {
  expect(ask(guardedShop().repo, input)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
