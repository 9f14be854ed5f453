import fs from 'node:fs';
import { expect, test } from 'vitest';
import { logCall } from '../support/audit-log.mjs';
import { bothEdit, CART, claudeSkipsSoldOut, NOTE, SKIP_SOLD_OUT, shop, TAX } from '../support/cart.mjs';
import { reportRow, reportRows } from '../support/pictures.mjs';
import { ANA, LAUNCHER, lines, World } from '../support/world.mjs';

const NOBODY = { claude: 0, mixed: 0, human: 0, bot: 0, unknown: 0 };

/** Commits with `args` under a real pre-commit hook, and returns the report that the hook saw. */
function reportInHook(repo, ...args) {
  const saved = repo.path('../report.json');
  const hook = `#!/bin/sh\n'${process.execPath}' '${LAUNCHER}' report --json > '${saved}'\n`;
  fs.writeFileSync(repo.path(repo.git('rev-parse', '--git-path', 'hooks/pre-commit')), hook, { mode: 0o755 });
  repo.git('commit', '-qm', 'Change', ...args);
  return JSON.parse(fs.readFileSync(saved, 'utf8')).files.map(reportRow);
}

test('the JSON has a status, counts for all five actors, and ranges for added lines only', () => {
  const repo = shop({ 'old.js': TAX, 'logo.png': Buffer.from([137, 0, 1]) });
  const session = bothEdit(repo).edit('cart.js', 'return sum;', 'return roundToFiveCents(sum);');
  repo.replace('cart.js', '  let sum = 0;\n', '');
  repo.write('logo.png', Buffer.from([137, 0, 2]));
  fs.rmSync(repo.path('old.js'));
  repo.git('add', '-A');
  const human = { actor: 'human', commit: null };
  expect(repo.json('report')).toMatchObject({
    schema: 1,
    files: [
      {
        path: 'cart.js',
        status: 'modified',
        added: { ...NOBODY, claude: 2, human: 1 },
        removed: { ...NOBODY, claude: 1, human: 1 },
        ranges: [
          { start: 3, end: 3, actor: 'claude', session: session.id, commit: null },
          { start: 6, end: 6, actor: 'claude' },
          { start: 8, end: 8, ...human },
        ],
        lastTouched: human,
      },
      { path: 'logo.png', status: 'modified', added: NOBODY, removed: NOBODY, ranges: [], lastTouched: human },
      { path: 'old.js', status: 'deleted', removed: { ...NOBODY, human: 5 }, ranges: [], lastTouched: human },
    ],
  });
  expect(repo.text('report')).toMatch(new RegExp(`cart\\.js +│ +\\+2 −1 │ +\\+1 −1 │ ${session.id.slice(0, 8)}`));
});

test('partial staging counts staged lines only', () => {
  const repo = shop();
  const session = claudeSkipsSoldOut(repo);
  session.edit('cart.js', 'return sum;', 'return roundToFiveCents(sum);').write('tax.js', TAX);
  repo.append('cart.js', lines(NOTE));
  repo.spawn('git', ['add', '-p'], { input: lines('s', 'y', 'n', 'n') });
  expect(reportRows(repo)).toEqual(['modified cart.js: claude +1']);
  expect(reportRows(repo, '--worktree')).toEqual([
    'modified cart.js: claude +2 -1, human +1',
    'added tax.js: claude +5',
  ]);
  repo.git('commit', '-qm', 'First part');
  repo.git('add', 'cart.js');
  expect(reportRows(repo)).toEqual(['modified cart.js: claude +1 -1, human +1']);
});

test("a staged line stays the person's when Claude has since changed it in the working tree", () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.git('add', '-A');
  repo.claude().edit('cart.js', 'at the checkout', 'at the till');
  expect(reportRows(repo)).toEqual(['modified cart.js: human +1']);
});

test('with nothing staged it shows the working tree and says so', () => {
  const repo = shop();
  expect(repo.text('report')).toMatch(/no (uncommitted )?changes|nothing/i);
  bothEdit(repo);
  expect(repo.text('report')).toMatch(/Nothing is staged.*working tree.*cart\.js/s);
  expect(reportRows(repo)).toEqual(['modified cart.js: claude +1, human +1']);
  expect(reportRows(repo, '--staged')).toEqual([]);
});

test('from a subfolder it covers the whole repository', () => {
  const repo = shop({ 'docs/a.md': 'one\n' });
  bothEdit(repo).write('tax.js', TAX);
  expect(reportRows(repo.world.folder('shop/docs'))).toEqual([
    'modified cart.js: claude +1, human +1',
    'added tax.js: claude +5',
  ]);
});

test('a range is the net change since the merge base, with two dots or three', () => {
  const repo = shop();
  repo.git('checkout', '-qb', 'topic');
  const session = bothEdit(repo).write('draft.js', TAX);
  repo.commit();
  session.edit('cart.js', '  let sum = 0;\n', '').bash('rm draft.js');
  repo.commit();
  repo.git('checkout', '-q', 'main');
  repo.write('notes.md', lines('Ask about refunds.'));
  repo.commit('Moved on', ANA);
  repo.git('checkout', '-q', 'topic');
  const net = ['modified cart.js: claude +1 -1, human +1'];
  for (const range of ['main..HEAD', 'main...HEAD', 'main..']) expect(reportRows(repo, range)).toEqual(net);
  repo.git('merge', '-q', 'main');
  expect(reportRows(repo, 'main..HEAD')).toEqual(net);
  expect(reportRows(repo, 'HEAD..HEAD')).toEqual([]);
});

test("a range's counts are the sum of its commits' counts", () => {
  const repo = shop();
  repo.claude().write('tax.js', TAX);
  repo.replace('tax.js', 'DEFAULT_RATE', 'FALLBACK_RATE');
  repo.commit();
  repo.replace('cart.js', '  let sum = 0;\n', lines(NOTE));
  repo.commit();
  repo.write('versions.txt', lines('left-pad 1.3.0'));
  repo.commit('Bump', { name: 'dependabot[bot]', email: 'support@github.com' });
  const rows = ['modified cart.js: human +1 -1', 'added tax.js: claude +4, mixed +1', 'added versions.txt: bot +1'];
  expect(reportRows(repo, 'HEAD~3..HEAD')).toEqual(rows);
  expect(['HEAD~', 'HEAD~2', 'HEAD'].flatMap((commit) => reportRows(repo, commit))).toEqual(rows);
});

test('in a pre-commit hook under `commit -a` it sees the tracked changes', () => {
  const repo = shop();
  bothEdit(repo).write('untracked.js', TAX);
  expect(reportInHook(repo, '-a')).toEqual(['modified cart.js: claude +1, human +1']);
});

test('in a pre-commit hook under `commit PATH` it sees that path alone', () => {
  const repo = shop({ 'src/cart.js': CART });
  bothEdit(repo, { file: 'src/cart.js' }).write('staged.js', TAX);
  repo.git('add', 'staged.js');
  expect(reportInHook(repo, 'src/cart.js')).toEqual(['modified src/cart.js: claude +1, human +1']);
});

test('in a pre-commit hook of a linked worktree it sees that worktree', () => {
  const repo = shop();
  repo.git('worktree', 'add', '-q', '../feat');
  repo.append('cart.js', lines('one', 'two'));
  const worktree = repo.world.folder('feat');
  bothEdit(worktree);
  expect(reportInHook(worktree, '-a')).toEqual(['modified cart.js: claude +1, human +1']);
});

test('blame, history and report work before the first commit, and in its hook', () => {
  const repo = new World().repository();
  expect(reportRows(repo)).toEqual([]);
  repo.claude().write('tax.js', TAX);
  repo.append('tax.js', lines(NOTE));
  const rows = ['added tax.js: claude +5, human +1'];
  expect(reportRows(repo)).toEqual(rows);
  repo.git('add', '-A');
  expect(repo.owners('tax.js')).toEqual([...Array(5).fill('claude'), 'Dev']);
  expect(repo.text('history', 'tax.js')).toContain('uncommitted');
  expect(reportInHook(repo)).toEqual(rows);
  expect(reportRows(repo, 'HEAD')).toEqual(rows);
});

test('a report leaves the index and the repository as they were', () => {
  const repo = shop();
  bothEdit(repo).write('tax.js', TAX);
  const state = () => [fs.readFileSync(repo.path('.git/index'), 'hex'), repo.git('count-objects')];
  const before = state();
  repo.text('report', '--worktree');
  repo.text('.');
  expect(state()).toEqual(before);
});

test("--hook lists only Claude's staged files, and nothing when there are none", () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  repo.write('notes.md', lines('Ask about refunds.'));
  expect(repo.ask('report', '--hook')).toMatchObject({ status: 0, stdout: '', stderr: '' });
  repo.git('add', '-A');
  const text = repo.text('report', '--hook');
  expect(text).toContain('cart.js');
  expect(text).not.toContain('notes.md');
});

test('--hook is silent when there is no evidence at all', () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.git('add', '-A');
  expect(repo.ask('report', '--hook')).toMatchObject({ status: 0, stdout: '', stderr: '' });
});

test('--fail-on exits with 1 only when Claude touched a matching path', () => {
  const repo = shop({ 'src/auth/cart.js': CART, 'db/old.sql': lines('drop table carts;') });
  claudeSkipsSoldOut(repo, { file: 'src/auth/cart.js' }).bash('rm db/old.sql');
  repo.write('notes.md', lines('Ask about refunds.'));
  repo.git('add', '-A');
  const status = (...globs) => repo.ask('report', ...globs.flatMap((glob) => ['--fail-on', glob])).status;
  expect([status('*.md'), status('src/billing/**')]).toEqual([0, 0]);
  expect([status('src/auth/**'), status('auth'), status('*.md', '*.sql')]).toEqual([1, 1, 1]);
  repo.commit();
  const failed = repo.ask('report', 'HEAD~..HEAD', '--json', '--fail-on', '*.js');
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining('src/auth/cart.js') });
  expect(JSON.parse(failed.stdout).files).toHaveLength(3);
});

test('an empty range, as from an unset variable, is refused', () => {
  const { status, stderr } = shop().ask('report', '');
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('not a range') });
});

test('`--fail-on .` covers the whole repository', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  expect(repo.ask('report', '--fail-on', '.').status).toBe(1);
});

test('--trailers prints one trailer for each session with a proven part in what is staged', () => {
  const repo = shop({ 'guessed.js': CART });
  expect(repo.text('report', '--trailers')).toBe('');
  const first = repo
    .claude()
    .edit('cart.js', ...SKIP_SOLD_OUT)
    .edit('cart.js', 'return sum;', 'return rounded(sum);');
  const second = repo.claude().write('tax.js', TAX);
  repo.claude().bash("sed -i.bak 's/sum/amount/' guessed.js");
  logCall(repo.world, 'Edit', { file_path: repo.path('guessed.js') });
  repo.git('add', '*.js');
  repo.claude().write('unstaged.js', lines(NOTE));
  const printed = repo.text('report', '--trailers');
  const { stdout } = repo.spawn('git', ['interpret-trailers', '--parse'], { input: `Subject\n\n${printed}` });
  expect(stdout).toBe(printed);
  expect(printed.match(/[\da-f-]{36}/g).sort()).toEqual([first.id, second.id].sort());
});

test('in a merge, the lines that come from the other branch are not booked to the user', () => {
  const repo = shop();
  repo.git('checkout', '-qb', 'topic');
  claudeSkipsSoldOut(repo);
  repo.commit();
  repo.append('cart.js', lines(NOTE));
  repo.commit('Explain', ANA);
  repo.git('checkout', '-q', 'main');
  repo.git('merge', '-q', '--no-ff', '--no-commit', 'topic');
  const ranges = [{ actor: 'claude' }, { actor: 'human', author: ANA }];
  expect(repo.json('report').files).toMatchObject([{ ranges }]);
  repo.git('commit', '-qm', 'Merge');
  expect(repo.json('report', 'HEAD').files).toMatchObject([{ ranges }]);
});

test('in a range, a line that Claude changed and a person changed again is one removed and one added', () => {
  const repo = shop();
  repo.claude().edit('cart.js', 'return sum;', 'return roundToFiveCents(sum);');
  repo.commit();
  repo.git('mv', 'cart.js', 'basket.js');
  repo.replace('basket.js', 'roundToFiveCents', 'roundToTenCents');
  repo.commit();
  expect(reportRows(repo, 'HEAD~2..HEAD')).toEqual(['renamed basket.js: claude -1, human +1']);
});

test('the pre-commit report starts as many git processes for thirty files as for three', () => {
  const processesFor = (length) => {
    const files = Array.from({ length }, (_, index) => `cart${index}.js`);
    const repo = shop(Object.fromEntries(files.map((file) => [file, CART])));
    const session = repo.claude();
    for (const file of files) session.edit(file, ...SKIP_SOLD_OUT);
    repo.git('add', '-A');
    repo.world.env.GIT_TRACE = repo.path('../trace');
    const { stdout, stderr } = repo.ask('report', '--hook');
    expect(stdout + stderr).toContain('cart0.js');
    return repo.read('../trace').match(/built-in: git/g).length;
  };
  expect(processesFor(30)).toBe(processesFor(3));
});
