import { stripVTControlCharacters } from 'node:util';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';

test('the commit hook counts a session’s lines as the report does', () => {
  const repo = new World().repository({ 'a.js': lines('// Rates') });
  const rates = [
    'export const reducedRate = lookUpRate(region, category, DEFAULT_RATE);',
    'export const zeroRate = none();',
  ];
  repo.claude().write('a.js', lines('// Rates', ...rates));
  repo.replace('a.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
  repo.append('a.js', lines('// typed by hand'));
  repo.git('add', '-A');
  expect(repo.json('report').files[0].added).toMatchObject({ claude: 1, mixed: 1, human: 1 });
  expect(repo.text('report', '--hook')).toMatch(/a\.js +\+1, \+1 since edited by hand\n/);
});

test('a long table has one frame, every row, and straight edges around any script', () => {
  const names = [...Array.from({ length: 120 }, (_, index) => `part${index}.js`), '漢字.js', '🫠.js', 'น้ำ.js', '❤️.js'];
  const repo = new World().repository({ 'a.js': lines('one') });
  for (const name of names) repo.write(name, lines('two'));
  repo.git('add', '-A');
  const rows = stripVTControlCharacters(repo.text('report')).match(/^[┌│├└].*/gm);
  expect(rows.map((row) => row[0]).join('')).toBe(`┌│├${'│'.repeat(names.length + 1)}└`);
  expect(names.filter((name) => !rows.some((row) => row.includes(` ${name} `)))).toEqual([]);
  expect(new Set(rows.map((row) => stringWidth(row))).size).toBe(1);
});

const helper = (name) => lines(`export const ${name} = computeThe_${name}_value(region);`);

test('the commit hook puts files under their sessions, and a large session does not crowd out a small one', () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  const large = repo.claude('split the parser up', { id: 'aaaa1111-0' });
  for (let index = 0; index < 12; index++) large.write(`part${index}.js`, helper(`part${index}`));
  repo.claude('charge for delivery', { id: 'bbbb2222-0' }).write('ship.js', helper('ship'));
  repo.append('a.js', lines('two'));
  repo.git('add', '-A');
  expect(repo.text('report', '--hook').split('\n')).toEqual([
    'cc-blame: Claude touched 13 of 14 staged files',
    '  "split the parser up" (session aaaa1111)',
    ...Array(5).fill(expect.stringMatching(/^ {4}part\d+\.js +\+1$/)),
    '    and 7 more files; see `cc-blame report`',
    '  "charge for delivery" (session bbbb2222)',
    expect.stringMatching(/^ {4}ship\.js +\+1$/),
    '',
  ]);
});

test('a report lists a session once, and gives the files of no agent one row', () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  const { id } = repo.claude('add the rates').write('rates.js', helper('rate')).bash('rm a.js');
  for (const name of ['b.js', 'c.js']) repo.write(name, lines('by hand'));
  const text = repo.text('report');
  expect(text).toContain('touched 1 of 4 files and probably 1 more');
  expect(text.match(/^.*"add the rates"$/gm)).toEqual([`  Claude ${id.slice(0, 8)} "add the rates"`]);
  expect(text).toMatch(/│ 2 other files .*\+2 │/);
  expect(text).not.toContain('b.js');
});

test('a deleted workflow is read before a rewritten line', () => {
  const steps = Array.from({ length: 40 }, (_, index) => `  - run: check_number_${index}`);
  const repo = new World().repository({ 'a.js': helper('old') });
  repo.claude().write('.github/workflows/ci.yml', lines(...steps));
  repo.commit();
  repo.claude().write('a.js', helper('fresh')).bash('rm .github/workflows/ci.yml');
  expect(repo.text('report')).toMatch(
    /Read first:\n.*ci\.yml +Claude probably changed the CI set-up\n.*Claude rewrote 1 line by Dev/,
  );
});

test('with nothing uncommitted on a branch, it says how to report on the branch', () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  expect(repo.text('report')).toBe('Working tree: no changes.\n');
  repo.git('checkout', '-qb', 'topic');
  repo.append('a.js', lines('two'));
  repo.commit();
  expect(repo.text('report')).toContain('run `cc-blame report main..HEAD`');
});

test('paths after -- and --session narrow a report, its diff and its totals', () => {
  const filler = lines(...Array.from({ length: 12 }, (_, index) => `// line ${index}`));
  const repo = new World().repository({ 'a.js': `// top\n${filler}// end\n`, 'lib/old.js': helper('old') });
  const first = repo.claude('add tax').edit('a.js', '// top\n', helper('tax'));
  repo.claude('add delivery').edit('a.js', '// end\n', helper('ship')).write('lib/deep/ship.js', helper('fee'));
  repo.git('mv', 'lib/old.js', 'library.js');
  const paths = (from, ...args) => JSON.parse(from.text('report', '--json', ...args)).files.map(({ path }) => path);
  for (const scope of ['--worktree', 'HEAD']) {
    if (scope === 'HEAD') repo.commit();
    expect(paths(repo, scope, '--', 'lib/')).toEqual(['lib/deep/ship.js', 'library.js']);
    expect(paths(repo, scope, '--', '*ship.js', './a.js')).toEqual(['a.js', 'lib/deep/ship.js']);
    expect(paths(repo.world.folder('shop/lib/deep'), scope, '--', '.')).toEqual(['lib/deep/ship.js']);
    expect(repo.json('report', scope, '--session', first.id.slice(0, 8)).files).toMatchObject([
      { path: 'a.js', added: { claude: 1 }, removed: { claude: 1 }, lastTouched: { session: first.id } },
    ]);
    const patch = repo.text('report', '-p', scope, '--session', 'last', '--', 'a.js');
    expect(patch).toContain('computeThe_ship');
    expect(patch).not.toMatch(/computeThe_(tax|fee)/);
  }
  expect(repo.text('report', 'HEAD', '--by', 'month', '--session', 'last', '--', 'lib')).toMatch(/^1 line written/);
  expect(repo.text('report', 'HEAD', '--', 'nothing')).toContain('only nothing: no changes.');
  for (const [args, message] of [
    [['HEAD', 'lib'], 'Put -- before paths'],
    [['--', '..'], 'outside this repository'],
    [['--session', 'nope'], "no session starts with 'nope'"],
  ])
    expect(repo.ask('report', ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
