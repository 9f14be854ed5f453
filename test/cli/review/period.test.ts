import { expect, test } from 'vitest';
import { ANA, DAY, lines, World } from '../../support/world.mjs';

const code = (name, amount) =>
  lines(
    ...Array.from({ length: amount }, (_, index) => `export const ${name}${index} = load_${name}_number(${index});`),
  );
const some = (counts) => Object.entries(counts).flatMap(([actor, amount]) => (amount ? `${actor} ${amount}` : []));
const rows = (repo, ...args) =>
  repo
    .json('report', ...args)
    .groups.map(({ key, written, surviving }) => `${key}: ${some(written)} → ${some(surviving)}`);

/** In January a person writes 4 lines and Claude 6. In February Ana deletes 2 of Claude's, and commits 3 with a trailer. */
function twoMonths() {
  const world = new World({ start: Date.UTC(2025, 0, 10) });
  const repo = world.repository({ 'cart.js': code('cart', 4), 'package-lock.json': code('lock', 50) });
  const session = repo.claude('Add the tax rates').write('tax.js', code('tax', 6));
  repo.commit('Tax');
  world.tick(30 * DAY);
  repo.git('mv', 'tax.js', 'rates.js');
  repo.write('rates.js', code('tax', 4));
  repo.commit('Trim', ANA);
  repo.write('stock.js', code('stock', 3));
  repo.commit('Stock\n\nCo-Authored-By: Claude <noreply@anthropic.com>', ANA);
  return { repo, session };
}

test('each group has the lines written, and those that still stand', () => {
  const { repo, session } = twoMonths();
  expect(rows(repo, '--by', 'month')).toEqual([
    '2025-01: claude 6,human 4 → claude 4,human 4',
    '2025-02: claude 3 → claude 3',
  ]);
  expect(rows(repo, '--by', 'person')).toEqual([
    'Dev: claude 6,human 4 → claude 4,human 4',
    'Ana Ruiz: claude 3 → claude 3',
  ]);
  expect(rows(repo, '--by', 'agent')).toEqual(['claude-code: claude 9 → claude 7', 'null: human 4 → human 4']);
  expect(rows(repo, '--by', 'model')[0]).toBe('claude-opus-5-6: claude 6 → claude 4');
  expect(rows(repo, '--by', 'session')[0]).toBe(`${session.id}: claude 6 → claude 4`);
  expect(rows(repo, '--since', '2025-02-01')).toEqual(['2025-02: claude 3 → claude 3']);
  expect(rows(repo, '--until', '2025-01-31')).toEqual(['2025-01: claude 6,human 4 → claude 4,human 4']);
  expect(rows(repo, 'HEAD~3..HEAD~2', '--by', 'month')).toEqual(['2025-01: claude 6 → claude 6']);
  expect(repo.json('report', '--by', 'month')).toMatchObject({
    total: { guessed: { written: { claude: 3 } }, surviving: repo.json('.').totals.lines },
    generated: { written: { human: 50 } },
  });
});

test('text and Markdown keep guesses apart, head what lasted, and say what the evidence covers', () => {
  const { repo } = twoMonths();
  const text = repo.text('report', '--since', '2025-01-01');
  expect(text).toContain('13 lines written since 2025-01-01 · Claude 46% · probably Claude 23% · people 31%');
  expect(text).toMatch(/Claude │ Still │ Probably │ Still │ People │ Still │/);
  expect(text).toMatch(/2025-01 │ +6 │ +67% │ +│ +│ +4 │ +100% │/);
  expect(text).toMatch(/2025-02 │ +│ +│ +3 │ +100% │ +│ +│/);
  const markdown = repo.text('report', '--by', 'session', '--format', 'markdown', '--with-prompts');
  expect(markdown).toContain('| Claude | Still there | Probably Claude | Still there |');
  expect(markdown).toMatch(/\| 6 \| 67% \|( +\|){4} `Add the tax rates` \|/);
  for (const output of [text, markdown]) {
    expect(output).toContain('Evidence: sessions since 2025-01-10');
    expect(output).toContain('nor are 50 lines of generated files');
  }
  expect(repo.text('report', '--by', 'session', '--format', 'markdown')).not.toContain('tax rates');
  expect(repo.text('report', '--since', '2025-06-01')).toContain('No lines written since 2025-06-01\n');
});

test('on a narrow screen, the smallest columns give way whole', () => {
  const { repo } = twoMonths();
  repo.write('deps.js', code('dep', 1));
  repo.commit('Bump', { name: 'dependabot[bot]', email: '49699333+dependabot[bot]@users.noreply.github.com' });
  const { stdout } = repo.askWith({ env: { COLUMNS: '44' } }, 'report', '--by', 'month');
  expect(stdout.replaceAll('\n', ' ')).toContain('Not shown above: probably Claude 3 lines, bots 1 line.');
  expect(stdout).toMatch(/│ Month +│ Claude │ Still │ People │/);
  expect(Math.max(...stdout.split('\n').map((row) => row.length))).toBeLessThanOrEqual(44);
});

test.for(['cherry-picked', 'squashed'])('work that is in the history twice, once %s, counts once', (how) => {
  const repo = new World().repository({ 'cart.js': code('cart', 1) });
  repo.git('checkout', '-qb', 'topic');
  repo.claude().write('tax.js', code('tax', 3) + lines('}', ''));
  repo.commit('Tax');
  repo.append('tax.js', code('rate', 2));
  repo.commit('Rates');
  repo.git('checkout', '-q', 'main');
  repo.append('cart.js', code('more', 1));
  repo.commit('More');
  if (how === 'cherry-picked') repo.git('cherry-pick', 'topic~', 'topic');
  else repo.git('merge', '-q', '--squash', 'topic');
  if (how === 'squashed') repo.commit('Tax and rates');
  repo.git('merge', '-q', '--no-edit', 'topic');
  expect(rows(repo, '--by', 'person')).toEqual(['Dev: claude 5,human 4 → claude 5,human 4']);
  expect(repo.json('sessions', 'last').fate).toMatchObject({ committed: 5, stillThere: 5 });
});

test.for([
  [['--since', 'soonish'], "'soonish' is not a time"],
  [['--since', '2025-03-01', '--until', '2025-02-01'], '--since 2025-03-01 00:00 is after --until 2025-02-01'],
  [['--by', 'team'], "'team' is invalid"],
  [['--by', 'month', 'main..nope'], "'nope' is not a commit"],
  [['--by', 'month', '--staged'], '--staged'],
])('report %j says what is wrong', ([args, message]) => {
  const repo = new World().repository({ 'cart.js': code('cart', 1) });
  expect(repo.ask('report', ...args)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
