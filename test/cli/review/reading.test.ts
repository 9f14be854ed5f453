import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runsTests } from '../../../src/queries/report/tests.ts';
import { shortenPaths } from '../../../src/render/review/short-names.ts';
import { CART, NOTE, shop, TAX } from '../../support/cart.mjs';
import { hasTerminal, onTerminal } from '../../support/terminal.mjs';
import { ANA, lines, World } from '../../support/world.mjs';

const TESTS = lines(
  ...["test('adds up the prices of a basket', () => {", '  expect(total(basket)).toBe(twelveFrancs);', '});'],
  ...["test('rounds to five cents at the till', () => {", '  expect(round(price)).toBe(nearestFiveCents);', '});'],
  ...["test('applies the coupon of the day', () => {", '  expect(discount(basket)).toBe(tenPercentOff);', '});'],
);
const ROUNDED = '  return roundToFiveCents(sum);';

test.for(['--staged', '--worktree', 'main..topic'])(
  'report -p %s shows who added and who removed each line',
  (scope) => {
    const args = [scope];
    const repo = shop();
    repo.git('checkout', '-qb', 'topic');
    const { id } = repo.claude('Round the total to five cents').edit('cart.js', '  return sum;', ROUNDED);
    repo.replace('cart.js', '  let sum = 0;\n', '');
    repo.append('cart.js', lines(NOTE));
    if (scope === 'main..topic') repo.commit('Tidy up');
    else if (scope === '--staged') repo.git('add', '-A');
    const rows = repo.text('report', '-p', ...args).split('\n');
    const claude = `Claude ${id.slice(0, 8)}`;
    expect(rows).toEqual(
      expect.arrayContaining([
        '=== cart.js (modified)',
        'Claude rewrote 1 line by Ana Ruiz.',
        'You             -   let sum = 0;',
        `${claude} for: "Round the total to five cents"`,
        `${claude} -   return sum;`,
        `${claude} + ${ROUNDED}`,
        `You             + ${NOTE}`,
      ]),
    );
    // Without the gutter, it is git's own diff.
    const diff = rows.filter((row) => /^.{15} [-+ ] /.test(row)).map((row) => row[16] + row.slice(18));
    const gits = repo.git('diff', 'main').split('\n');
    expect([rows.find((row) => row.startsWith('@@')), ...diff]).toEqual(gits.slice(4));
    expect(repo.text('report', '-p', '--no-prompts', ...args)).not.toContain('five cents');
  },
);

test('report -p names whoever changed a file with no lines, and prints no control character', () => {
  const repo = shop({ 'logo.png': Buffer.from([137, 0, 1]) });
  repo.write('logo.png', Buffer.from([137, 0, 2]));
  repo.append('cart.js', lines('\x1b[2Jclear();'));
  const text = repo.text('report', '-p');
  expect(text).toContain('=== logo.png (modified, binary)\nNo lines to show. By you');
  expect(text).toContain('+ \\x1b[2Jclear();');
});

test.runIf(hasTerminal)('report -p pages and colours as git is set to', () => {
  const repo = shop();
  repo.append('cart.js', TAX);
  const green = '\x1b[32m+ ';
  expect(onTerminal(repo, ['report', '-p'])).toContain(green);
  expect(onTerminal(repo, ['report', '-p'], { rows: 5, env: { GIT_PAGER: 'sed s/^/paged:/' } })).toContain('paged:');
  repo.git('config', 'color.ui', 'never');
  expect(onTerminal(repo, ['report', '-p'])).not.toContain('\x1b[3');
  repo.git('config', 'color.diff', 'always');
  expect(repo.text('report', '-p')).toContain(green);
});

test('what a reviewer should not miss comes first, with its reason, and the rest by size', () => {
  const repo = new World().repository({ 'README.md': lines(NOTE) });
  repo.write('z/cart.js', CART);
  repo.commit('Cart', ANA);
  const earlier = repo
    .claude()
    .write('test/cart.test.js', TESTS)
    .write('test/till.test.js', TESTS.replaceAll("', (", " again', ("));
  earlier.write('own.js', CART.replaceAll('sum', 'amountOwed'));
  repo.commit();
  const session = repo
    .claude()
    .write('big.js', TAX.repeat(9))
    .edit('own.js', 'return amountOwed;', 'return inFrancs(amountOwed);');
  session
    .edit('z/cart.js', '  return sum;', ROUNDED)
    .write('.github/workflows/ci.yml', lines('name: continuous_checks'));
  session
    .edit('test/cart.test.js', TESTS.split('\n').slice(3, 6).join('\n'), '')
    .edit('test/cart.test.js', 'adds up', 'sums up');
  session.edit('test/till.test.js', "test('applies", "test.skip('applies");
  session.bash('npm() { :; }; npm test').write('late.js', lines('export const lateFee = feeForLatePayment();'));
  repo.append('README.md', TAX);

  const reasons = [
    ['test/cart.test.js', 'Claude deleted 1 test'],
    ['test/till.test.js', 'Claude skipped 1 test'],
    ['.github/workflows/ci.yml', 'Claude changed the CI set-up'],
    ['z/cart.js', 'Claude rewrote 1 line by Ana Ruiz'],
    ['late.js', 'Claude edited it after its last test run'],
  ];
  const order = [...reasons.map(([name]) => name), 'big.js', 'README.md', 'own.js'];
  const text = repo.text('report');
  expect([...text.matchAll(/^ {2}(\S+) {2,}(.*)$/gm)].map((match) => match.slice(1))).toEqual(reasons);
  expect(text.match(/(?<=^│ )\S+\.\w+/gm)).toEqual(order);
  expect(repo.text('report', '-p').match(/(?<=^=== )\S+/gm)).toEqual(order);
  const markdown = repo.text('report', '--format', 'markdown');
  expect(markdown).toContain('\n- `z/cart.js`: Claude rewrote 1 line by `Ana Ruiz`\n');
  expect(markdown.match(/(?<=^\| `)\S+\.\w+(?=`)/gm)).toEqual(order);
  const { files } = repo.json('report');
  expect(files.map(({ path }) => path)).toEqual(order.toSorted());
  expect(files.at(-1).readFirst).toMatchObject([{ kind: 'rewrote', count: 1, guessed: false }]);
});

test.for([
  ['npm test', true],
  ['cd app && CI=1 pnpm run test:unit -- cart', true],
  ['uv run pytest -q tests/', true],
  ['python3 -m unittest discover', true],
  ['go test ./... | tail', true],
  ['./gradlew clean test', true],
  ['npx vitest run', true],
  ['test -f cart.js && ls test', false],
  ['git commit -m "make the test pass"', false],
  ['cat test/cart.test.js', false],
  ['npm install jest', false],
  ['go build ./test/...', false],
])('whether `%s` runs tests: %s', ([command, expected]) => {
  expect(runsTests(command)).toBe(expected);
});

test('names that are cut fit, and can be told apart', () => {
  const paths = [
    'strategy/phase_postcommit_test.go',
    'strategy/phase_prepare_commit_test.go',
    'hooks/phase_postcommit_test.go',
  ];
  expect(shortenPaths(paths, 24)).toEqual([
    'strategy/ph…mmit_test.go',
    'phase_prepar…mit_test.go',
    'hooks/phase…mmit_test.go',
  ]);
  const word = fc.constantFrom('cart', 'commit', 'test', 'manual', 'a');
  const path = fc
    .array(fc.tuple(word, fc.constantFrom('/', '_')), { minLength: 1, maxLength: 9 })
    .map((parts) => `${parts.flat().join('')}x.go`);
  fc.assert(
    fc.property(fc.uniqueArray(path, { maxLength: 30 }), fc.integer({ min: 8, max: 40 }), (all, width) => {
      const names = shortenPaths(all, width);
      expect(new Set(names).size).toBe(all.length);
      expect(names.filter((name) => name.length > width)).toEqual([]);
    }),
    { seed: 1 },
  );
});
