import fs from 'node:fs';
import { expect, test } from 'vitest';
import { afterSpoolIngest, HookedSession } from '../support/hooks.mjs';
import { lines, World } from '../support/world.mjs';

const CART = lines('const rate = 1;', 'const total = price * rate;');

function start(options) {
  const world = new World({ start: null });
  const repo = world.repository({
    'cart.js': CART,
    'old.js': lines('legacy();'),
    'gen.sh': 'seq 101 102 > table.txt\n',
  });
  repo.text('init', '--yes');
  return { world, repo, claude: new HookedSession(repo, options) };
}

function commitOutput(repo) {
  repo.git('add', '-A');
  const { stdout, stderr } = repo.spawn('git', ['commit', '-qm', 'Change']);
  return stdout + stderr;
}

test('what the shell made is Claude’s, with generated lines as a guess and the command on show', () => {
  const { repo, claude } = start();
  claude.bash('cp old.js copy.js').bash("sed -i 's/= 1/= 2/' cart.js && false").bash('sh gen.sh');
  expect(commitOutput(repo)).toMatch(/cart\.js/);
  expect(repo.owners('cart.js')).toEqual(['claude', 'Dev']);
  expect(repo.owners('table.txt')).toEqual(['claude?', 'claude?']);
  expect(repo.verdicts('copy.js')[0].actor).toBe('claude');
  expect(repo.text('why', 'table.txt:1')).toContain('sh gen.sh');
});

test('a change from before init that keeps the length of a long file is not certainly a person’s', async () => {
  const filler = Array.from({ length: 200 }, (_, index) => `export const value${index} = ${index};`);
  const repo = new World({ start: null }).repository({
    'cart.js': lines('const rate = 1;', ...filler),
    'gen.sh': lines("sed -i 's/rate = 1/rate = 2/' cart.js"),
  });
  repo.claude().bash('sh gen.sh');
  repo.text('init', '--yes');
  // Git keeps whole seconds.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  repo.commit();
  expect(repo.json('report', 'HEAD').files[0].ranges).toMatchObject([{ actor: 'human', confidence: 'likely' }]);
});

test('a deletion within the second of the commit before is Claude’s too', () => {
  const repo = new World({ start: null }).repository();
  repo.write('old.js', lines('legacy();'));
  repo.git('add', '-A');
  new HookedSession(repo).bash('rm old.js');
  const [{ time }] = repo.text('log', '--kind', 'shell', '--json').split('\n', 1).map(JSON.parse);
  repo.spawn('git', ['commit', '-qm', 'Start'], { env: { GIT_AUTHOR_DATE: time, GIT_COMMITTER_DATE: time } });
  expect(repo.json('report').files).toMatchObject([{ status: 'deleted', removed: { claude: 1, human: 0 } }]);
});

test('a deletion through the shell is Claude’s', () => {
  const { repo, claude } = start();
  claude.bash('rm old.js');
  repo.git('add', '-A');
  expect(repo.json('report', '--staged').files).toMatchObject([
    { status: 'deleted', removed: { claude: 1, human: 0 } },
  ]);
});

test('a person’s first change after init was watched but is not certain, and the commit is silent', () => {
  const { repo, claude } = start();
  claude.read('cart.js').bash('sh gen.sh > /dev/null; rm table.txt');
  repo.append('cart.js', lines('// by hand'));
  expect(repo.verdicts('cart.js')[2]).toMatchObject({
    actor: 'human',
    confidence: 'likely',
    basis: 'watched',
    covered: true,
  });
  expect(commitOutput(repo)).toBe('');
  expect(repo.verdicts('cart.js').map(({ confidence }) => confidence)).toEqual(['likely', 'likely', 'likely']);
  expect(repo.verdicts('cart.js')[2].basis).toBe('watched');
});

test('a file that another program saves during Claude’s tests is not Claude’s', () => {
  const { repo, claude } = start();
  claude.during('npm test', () => repo.append('cart.js', lines('const discount = couponFor(user);')));
  expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev', 'unknown']);
});

test('a change that the recorder had no time to see is not passed off as a person’s', () => {
  const { repo, claude } = start({ env: { CC_BLAME_BUDGET_MS: '0.1' } });
  claude.bash('sh gen.sh');
  expect(repo.owners('table.txt')).toEqual(['unknown', 'unknown']);
  repo.commit();
  expect(repo.owners('table.txt')).toEqual(['unknown', 'unknown']);
});

test('an edit that the hook missed comes from the transcript, and a person’s lines are then only likely', () => {
  const { repo } = start();
  repo.claude().edit('cart.js', 'rate = 1', 'rate = currentRate()');
  repo.append('cart.js', lines('// by hand'));
  const [edited, , typed] = repo.verdicts('cart.js');
  expect(edited).toMatchObject({ actor: 'claude', source: 'transcript' });
  expect(typed).toMatchObject({ actor: 'human', confidence: 'likely' });
});

test('a script’s work in a worktree counts once, after the worktree is merged and gone', async () => {
  const { world, repo } = start();
  repo.git('worktree', 'add', '-q', '.claude/worktrees/side');
  const side = world.folder('shop/.claude/worktrees/side');
  new HookedSession(side, { transcript: true }).edit('cart.js', 'rate = 1', 'rate = currentRate()').bash('sh gen.sh');
  expect(commitOutput(side)).toMatch(/table\.txt/);
  repo.git('merge', '-q', 'side');
  repo.git('worktree', 'remove', side.root);
  expect([...repo.owners('cart.js'), ...repo.owners('table.txt')]).toEqual(['claude', 'Dev', 'claude?', 'claude?']);
  expect((await afterSpoolIngest(world)).filter(({ tool }) => tool).map(({ sources }) => sources.length)).toEqual([
    2, 2,
  ]);
});

test('a payload from Windows is the same file under either spelling', async () => {
  const { world, claude } = start({ recordedRoot: 'C:\\Users\\A B\\shop' });
  claude.read('cart.js');
  claude.result(claude.call('Read', { file_path: '/c/Users/A B/shop/cart.js' }), '');
  const reads = (await afterSpoolIngest(world)).filter(({ kind }) => kind === 'read');
  expect(reads.map(({ path }) => path)).toEqual(Array(2).fill('c:/Users/A B/shop/cart.js'));
});

test('an edit that is committed while its transcript ends mid-record is Claude’s, and counts once afterwards', () => {
  const { repo, claude } = start({ transcript: true });
  claude.edit('cart.js', 'const rate = 1;', 'const rate = rateFor(region);').title('Regional rates');
  const bytes = fs.readFileSync(claude.transcript);
  fs.truncateSync(claude.transcript, 50);
  expect(commitOutput(repo)).toMatch(/cart\.js/);
  expect(repo.verdicts('cart.js')[0]).toMatchObject({ actor: 'claude', confidence: 'certain', source: 'hook' });
  fs.appendFileSync(claude.transcript, bytes.subarray(50));
  expect(repo.text('why', 'cart.js:1')).toMatch(/Make the change[\s\S]*Regional rates/);
  expect(repo.json('archive')).toMatchObject({ events: 2, edits: 1, damaged: 0 });
});

test.for([
  'git checkout ana -- ship.js && git diff main ana -- cart.js | git apply',
  'git show ana | patch -p1',
  'git format-patch -1 --stdout ana > ../ana.patch && git apply ../ana.patch',
])('text that `%s` takes from a branch is not in doubt', (command) => {
  const { repo, claude } = start();
  repo.git('switch', '-qc', 'ana');
  repo.write('ship.js', lines('export const shipping = 499;'));
  repo.append('cart.js', lines('const tax = total / 5;'));
  repo.commit();
  repo.git('switch', '-q', 'main');
  claude.bash(command);
  expect([...repo.owners('ship.js'), ...repo.owners('cart.js')]).toEqual(['Dev', 'Dev', 'Dev', 'Dev']);
});
