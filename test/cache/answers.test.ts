// The cache saves time, and must never change an answer.
import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { openDatabase } from '../../src/store/database.ts';
import { FILE, RandomHistory } from '../attribution/random-history.mjs';
import { logCall } from '../support/audit-log.mjs';
import { TRAILER } from '../support/cart.mjs';
import { filesBelow } from '../support/hooks.mjs';
import { reportRows } from '../support/pictures.mjs';
import { cachedResults } from '../support/store.mjs';
import { ANA, LAUNCHER, lines, World } from '../support/world.mjs';

const TOTAL = 'export const total = (items) => items.reduce(addPrice, 0);';
const REFUND = 'export const refund = (order) => ledger.credit(order.amount);';

function expectAsFromScratch(repo, ...args) {
  const env = { CC_BLAME_HOME: fs.mkdtempSync(`${repo.world.home}/store`) };
  const { stdout } = repo.askWith({ env }, ...args, '--json');
  expect(repo.json(...args)).toEqual(JSON.parse(stdout));
}

function runOn(file, sql) {
  const database = openDatabase(file);
  expect(database.prepare(sql).run().changes).toBeGreaterThan(0);
  database.close();
}

/** Claude's line is committed, and has been asked about. */
function askedBefore() {
  const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
  const session = repo.claude().write('cart.js', lines('export const items = [];', TOTAL));
  repo.commit('Add a total');
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude']);
  return { repo, session };
}

/** The user types Claude's line again, which is theirs only if its first landing is known. */
function retype(repo) {
  repo.write('cart.js', lines('export const items = [];'));
  repo.commit('Drop the total');
  repo.append('cart.js', lines(TOTAL));
  repo.commit('Bring it back');
}

test.for([1, 2, 3])('random history %i has the same verdicts when it was asked about all along', (seed) => {
  const history = new RandomHistory(seed);
  for (let round = 0; round < 4; round++) {
    for (let step = 0; step < 3; step++) history.play(2).repo.text(FILE);
    expectAsFromScratch(history.repo, FILE);
  }
  expectAsFromScratch(history.repo, 'report', '--worktree');
});

test.for([4, 5, 6])('random history %i has the same verdicts when it was prepared all along', (seed) => {
  const history = new RandomHistory(seed);
  for (let round = 0; round < 4; round++) {
    for (let step = 0; step < 3; step++) history.play(2).repo.text('archive', '--prepare');
    expectAsFromScratch(history.repo, FILE);
  }
  history.repo.git('add', '-A');
  expectAsFromScratch(history.repo, 'report', '--staged');
});

test('several that prepare at once, among questions, change no answer', async () => {
  const { repo } = new RandomHistory(7).play(20);
  const run = (args) =>
    promisify(execFile)(process.execPath, [LAUNCHER, ...args], { cwd: repo.root, env: repo.world.env });
  const calls = Array.from({ length: 8 }, (_, index) =>
    index % 2 ? ['--json', FILE] : ['archive', '-q', '--prepare'],
  );
  const outputs = await Promise.all(calls.map(run));
  const answer = repo.text('--json', FILE);
  expect(outputs).toEqual(calls.map((_, index) => ({ stdout: index % 2 ? answer : '', stderr: '' })));
  expectAsFromScratch(repo, FILE);
});

describe('archive --prepare', () => {
  function withWork() {
    const repo = new World().repository({ 'old.js': lines('export const items = [];'), 'tax.js': lines('// Rates') });
    const session = repo.claude().write('old.js', repo.read('old.js') + lines(TOTAL));
    repo.commit('Add a total');
    repo.git('mv', 'old.js', 'cart.js');
    repo.commit('Rename');
    session.write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.commit('Add refunds');
    session.write('tax.js', lines('// Rates', TOTAL)).write('new.js', lines(REFUND));
    repo.append('tax.js', lines('// To be checked'));
    return repo;
  }

  test('leaves nothing to work out for a blame, or for the report once the files are staged', () => {
    const repo = withWork();
    repo.text('archive', '--prepare');
    const prepared = cachedResults(repo.world, 'change');
    repo.git('add', '-A');
    const added = repo.json('report').files.map(({ path, added }) => [path, added.claude, added.human]);
    expect(added).toEqual([
      ['new.js', 1, 0],
      ['tax.js', 1, 1],
    ]);
    expect(repo.owners('cart.js')).toEqual(['Dev', 'claude', 'claude']);
    expect(cachedResults(repo.world, 'change')).toEqual(prepared);
  });

  test('does not stand for a file that a person has changed since', () => {
    const repo = withWork();
    repo.text('archive', '--prepare');
    repo.write('new.js', lines('export const typedByHand = true;'));
    repo.git('add', 'new.js');
    expect(repo.json('report').files[0].added).toMatchObject({ claude: 0, human: 1 });
  });

  test('takes up later commits, also when the one it last saw is gone', () => {
    const repo = withWork();
    repo.text('archive', '--prepare');
    repo.git('add', '-A');
    repo.git('commit', '-q', '--amend', '-m', 'Add refunds and rates');
    repo.git('reflog', 'expire', '--expire=all', '--all');
    repo.git('gc', '-q', '--prune=now');
    repo.text('archive', '--prepare');
    const prepared = cachedResults(repo.world, 'change');
    expect(repo.owners('tax.js')).toEqual(['Dev', 'claude', 'Dev']);
    expect(cachedResults(repo.world, 'change')).toEqual(prepared);
  });

  // In a user namespace of its own, even root has to obey a file's mode.
  test.runIf(spawnSync('unshare', ['-U', 'true']).status === 0)('goes on past a file that it cannot read', () => {
    const repo = withWork();
    fs.chmodSync(repo.path('new.js'), 0);
    const { status, stderr } = repo.spawn('unshare', ['-U', process.execPath, LAUNCHER, 'archive', '--prepare']);
    expect([status, stderr]).toEqual([0, '']);
    const prepared = cachedResults(repo.world, 'change');
    expect(repo.owners('cart.js')).toEqual(['Dev', 'claude', 'claude']);
    expect(cachedResults(repo.world, 'change')).toEqual(prepared);
  });

  test('fetches nothing into a partial clone', () => {
    const origin = withWork();
    origin.git('config', 'uploadpack.allowFilter', 'true');
    const clone = origin.world.clone(origin, 'partial', '--filter=blob:none');
    clone.claude().write('cart.js', lines(REFUND));
    const objects = clone.git('count-objects', '-v');
    clone.text('archive', '--prepare');
    expect(clone.git('count-objects', '-v')).toBe(objects);
  });

  test('only archives when it is turned off, or outside a repository', () => {
    const repo = withWork();
    repo.git('config', 'cc-blame.prepare', 'false');
    for (const place of [repo, repo.world.folder('plain')]) expect(place.json('archive', '--prepare').edits).toBe(4);
    expect(cachedResults(repo.world, 'change')).toEqual([]);
  });
});

describe('an uncommitted change', () => {
  function withHistory() {
    const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
    const session = repo.claude().write('cart.js', repo.read('cart.js') + lines(TOTAL));
    repo.commit('Add a total');
    return { repo, session };
  }
  const addedBy = (repo) => repo.json('report', '--worktree').files[0].added;

  test('by a person, or one line of a busy file, needs only the changes that bear on it', () => {
    const { repo } = withHistory();
    for (const name of ['coupons', 'parcels', 'vendors', 'invoices', 'couriers']) {
      repo.claude().write('cart.js', repo.read('cart.js') + lines(`export const ${name} = loadAll('${name}.json');`));
      repo.commit(`Add ${name}`);
    }
    repo.append('cart.js', lines(REFUND));
    expect(addedBy(repo)).toMatchObject({ claude: 0, human: 1 });
    expect(cachedResults(repo.world, 'change')).toHaveLength(1);
    expect(repo.owners('cart.js', '-L', '6,6')).toEqual(['claude']);
    expect(cachedResults(repo.world, 'change').length).toBeLessThanOrEqual(3);
  });

  test('needs no earlier change for an old edit that added only a brace somewhere else', () => {
    const padding = Array.from({ length: 12 }, (_, index) => `export const shelf${index} = stock[${index}];`);
    const repo = new World().repository({ 'cart.js': lines('export const cart = {', ...padding) });
    repo.claude().edit('cart.js', 'export const cart = {', 'export const cart = {\n};');
    repo.commit('Close the cart');
    repo.append('cart.js', lines('export const coupons = {', '};'));
    expect(addedBy(repo)).toMatchObject({ claude: 0, human: 2 });
    expect(cachedResults(repo.world, 'change')).toHaveLength(1);
  });

  test('is still traced to an edit from before the last commit, beside a later one', () => {
    const { repo, session } = withHistory();
    session.write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.git('commit', '-q', '--allow-empty', '-m', 'Something else');
    session.write('cart.js', lines('export const discountFor = (coupon) => coupon.share;') + repo.read('cart.js'));
    expect(addedBy(repo)).toMatchObject({ claude: 2, human: 0 });
  });

  test.for([
    ['a heredoc', (session, text) => session.bash(`cat > cart.js <<'EOF'\n${text}EOF`)],
    ['a Write with no original', (session, text) => session.subagent('Tidy', (agent) => agent.write('cart.js', text))],
  ])("keeps an earlier session's line when %s rewrites the file", ([, rewrite]) => {
    const { repo, session } = withHistory();
    session.write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.git('commit', '-q', '--allow-empty', '-m', 'Something else');
    const later = repo.claude();
    rewrite(later, repo.read('cart.js') + lines('export const discountFor = (coupon) => coupon.share;'));
    expect(repo.json('report', '--worktree').files[0].ranges.map((range) => range.session)).toEqual([
      session.id,
      later.id,
    ]);
  });

  test('does not give Claude a line that landed before and was typed again, beside a later edit', () => {
    const { repo, session } = withHistory();
    repo.write('cart.js', lines('export const items = [];'));
    repo.commit('Drop the total');
    repo.append('cart.js', lines(TOTAL));
    session.write('cart.js', lines(REFUND) + repo.read('cart.js'));
    expect(addedBy(repo)).toMatchObject({ claude: 1, human: 1 });
  });
});

test("a moved folder's edits count when its files are in HEAD alone, and a stock file is asked about first", () => {
  const world = new World();
  const first = world.repository({ 'notes.md': lines('# Shop') });
  const session = first.claude().write('.gitignore', lines('coverage-of-the-shop/'));
  for (const name of ['cart', 'tax', 'stock']) session.write(`src/${name}.js`, lines(`${TOTAL} // ${name}`, REFUND));
  first.commit();
  const repo = world.clone(first, 'clone');
  fs.rmSync(first.root, { recursive: true });
  repo.git('mv', 'src', 'lib');
  const actors = repo.json('.').files.map(({ path, ranges }) => `${path} ${ranges[0].actor}`);
  expect(actors).toEqual([
    '.gitignore claude',
    'lib/cart.js claude',
    'lib/stock.js claude',
    'lib/tax.js claude',
    'notes.md human',
  ]);
});

test('a folder of many files is answered as each of them is alone', () => {
  const names = Array.from({ length: 30 }, (_, index) => `src/it's $file ${index}.js`);
  const repo = new World().repository(Object.fromEntries(names.map((name) => [name, lines(`// ${name}`)])));
  const session = repo.claude();
  for (const name of names.slice(0, 20)) session.write(name, repo.read(name) + lines(TOTAL));
  repo.commit();
  repo.append(names[0], lines(REFUND));
  session.write('src/untracked.js', lines(REFUND)).write('src/empty.js', '');
  for (const options of [[], ['--rev', 'HEAD'], ['-w']]) {
    const { files } = repo.json(...options, 'src');
    const paths = files.map(({ path }) => path);
    const apart = [paths.slice(0, 16), paths.slice(16)].flatMap((some) => repo.json(...options, ...some).files);
    expect(files).toEqual(apart);
    expect(files.filter(({ ranges }) => ranges.some(({ actor }) => actor === 'claude')).length).toBeGreaterThan(19);
  }
});

describe('an answer that was given before', () => {
  test('changes when older evidence turns up', () => {
    const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
    const late = repo.claude().write('cart.js', repo.read('cart.js') + lines(TOTAL));
    repo.claude().write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.commit();
    fs.renameSync(late.transcript, `${late.transcript}.away`);
    expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev', 'claude']);
    fs.renameSync(`${late.transcript}.away`, late.transcript);
    expect(repo.owners('cart.js')).toEqual(['Dev', 'claude', 'claude']);
  });

  test('about staged text changes when the edit behind it arrives late', () => {
    const { repo } = askedBefore();
    const late = repo.claude().write('cart.js', repo.read('cart.js') + lines(REFUND));
    repo.git('add', '-A');
    fs.renameSync(late.transcript, `${late.transcript}.away`);
    expect(reportRows(repo)).toEqual(['modified cart.js: human +1']);
    fs.renameSync(`${late.transcript}.away`, late.transcript);
    expect([reportRows(repo), reportRows(repo)]).toEqual(Array(2).fill(['modified cart.js: claude +1']));
  });

  test('changes when its evidence is forgotten', () => {
    const { repo, session } = askedBefore();
    repo.text('forget', '--session', session.id, '--yes');
    expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev']);
  });

  test('about the file does not change how sure the report is of a person', async () => {
    const repo = new World({ start: null }).repository({ 'cart.js': lines('export const items = [];') });
    logCall(repo.world, 'Edit', { file_path: repo.path('cart.js') });
    repo.append('cart.js', lines(TOTAL));
    repo.text('init', '--yes');
    // Git keeps whole seconds.
    await new Promise((resolve) => setTimeout(resolve, 2100));
    repo.commit('Add a total');
    await new Promise((resolve) => setTimeout(resolve, 1100));
    repo.append('cart.js', lines(REFUND));
    repo.commit('Add refunds by hand');
    const before = repo.json('report', 'HEAD^..HEAD');
    repo.text('cart.js');
    expect(repo.json('report', 'HEAD^..HEAD')).toEqual(before);
  });

  test('follows a new mailmap', () => {
    const { repo } = askedBefore();
    repo.write('.mailmap', lines('Devi Rao <dev@example.com>'));
    expect(repo.owners('cart.js')).toEqual(['Devi Rao', 'claude']);
  });

  test('follows a replaced commit', () => {
    const { repo } = askedBefore();
    const identity = ['-c', `user.name=${ANA.name}`, '-c', `user.email=${ANA.email}`];
    repo.git('replace', 'HEAD^', repo.git(...identity, 'commit-tree', '-m', 'Start', 'HEAD^^{tree}'));
    expect(repo.owners('cart.js')).toEqual([ANA.name, 'claude']);
  });

  test('is extended past a commit that git has pruned', () => {
    const { repo } = askedBefore();
    repo.git('commit', '-q', '--amend', '-m', 'Add the total');
    repo.git('reflog', 'expire', '--expire=all', '--all');
    repo.git('gc', '-q', '--prune=now');
    retype(repo);
    expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev']);
  });

  test('on a branch that lacked the original does not make a copy Claude’s for good', () => {
    const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
    repo.git('branch', 'old');
    repo.claude().write('sums.js', lines(TOTAL, REFUND));
    repo.commit('Add the sums');
    repo.write('copy.js', lines(TOTAL, REFUND));
    repo.commit('Copy them by hand');
    repo.git('switch', '-q', 'old');
    expect(repo.owners('copy.js', '--rev', 'main')).toEqual(['Dev', 'Dev']);
    repo.git('switch', '-q', 'main');
    expect(repo.owners('copy.js')).toEqual(['Dev', 'Dev']);
  });

  test('takes no commit from another branch', () => {
    const { repo } = askedBefore();
    repo.git('switch', '-q', '-c', 'again', 'HEAD^');
    repo.append('cart.js', lines(TOTAL));
    repo.commit('Add a total, split differently');
    expectAsFromScratch(repo, 'cart.js');
  });

  test.for([
    ['deleted', (file) => fs.rmSync(file)],
    ['overwritten', (file) => fs.writeFileSync(file, 'not a database'.repeat(1000))],
    ['cut short', (file) => fs.truncateSync(file, 5000)],
    ['emptied of changes', (file) => runOn(file, "DELETE FROM entries WHERE kind IN ('change', 'file')")],
    ['emptied of logs', (file) => runOn(file, "DELETE FROM entries WHERE kind = 'git-log'")],
    ['full of bad values', (file) => runOn(file, "UPDATE entries SET value = '{'")],
  ])('is the same when the cache was %s, which then fills again', ([, harm]) => {
    const { repo } = askedBefore();
    retype(repo);
    const answer = repo.text('--json', 'cart.js');
    harm(`${repo.world.storeFolder}/cache.db`);
    for (let run = 0; run < 2; run++)
      expect(repo.run('--json', 'cart.js')).toMatchObject({ stdout: answer, stderr: '' });
    expect(cachedResults(repo.world, 'change').length).toBeGreaterThan(0);
  });
});

test('a commit that was reverted and picked again is explained with nothing cached', () => {
  const start = lines('export const items = [];', ...'abcdefg');
  const repo = new World().repository({ 'cart.js': start });
  repo.claude().write('cart.js', start + lines(TOTAL));
  const first = repo.commit('Add a total');
  repo.replace('cart.js', '[]', '[1]');
  repo.commit('Add an item');
  repo.git('revert', '--no-edit', first);
  repo.git('cherry-pick', first);
  expect(repo.json('report', 'HEAD^..HEAD').files[0].added.claude).toBe(1);
});

test('a trailer is judged again when the session behind its commit turns up', () => {
  const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
  const session = repo.claude('add a total').edit('cart.js', '[];', `[];\n${TOTAL}`);
  fs.renameSync(session.transcript, `${session.transcript}.away`);
  repo.write('refund.js', lines(REFUND));
  repo.commit(`Add refunds\n\n${TRAILER}`);
  expect(repo.owners('refund.js')).toEqual(['claude?']);
  fs.renameSync(`${session.transcript}.away`, session.transcript);
  expect(repo.owners('refund.js')).toEqual(['Dev']);
  expectAsFromScratch(repo, 'refund.js');
});

test('a secret in a commit message stays out of the store', () => {
  const { repo } = askedBefore();
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  repo.append('cart.js', lines(REFUND));
  repo.commit(`Use the token ${secret}`);
  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude', 'Dev']);
  expect(Object.values(filesBelow(repo.world.storeFolder)).join()).not.toContain(secret);
});
