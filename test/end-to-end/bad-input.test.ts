import { beforeAll, expect, test } from 'vitest';
import { claudeSkipsSoldOut, shop } from '../support/cart.mjs';
import { expectRefusal } from '../support/pictures.mjs';
import { LAUNCHER } from '../support/world.mjs';

let repo;
beforeAll(() => {
  repo = shop({ 'logo.png': Buffer.from([137, 80, 0, 1]), 'src/a.js': 'one\n' });
  claudeSkipsSoldOut(repo);
});

test.for([
  ['missing.js', /missing\.js/],
  ['cart.js missing.js', /missing\.js/],
  ['cart.js/inside', /cart\.js\/inside/],
  ['reprot', /reprot.*--help/s],
  ['--json', /no file/],
  ['--nonsense cart.js', /--nonsense/],
  ['--rev nowhere cart.js', /nowhere/],
  ['--rev HEAD missing.js', /missing\.js/],
  ['--rev=--output=x cart.js', /--output=x/],
  ['-L 50,60 cart.js', /8 lines/],
  ['-L nonsense cart.js', /nonsense/],
  ['-L /absent/ cart.js', /absent/],
  ['-L 1,2 src', /folder/],
  ['--ignore-rev nowhere cart.js', /nowhere/],
  ['--ignore-revs-file absent.txt cart.js', /absent\.txt/],
  ['--audit-log absent.log cart.js', /absent\.log/],
  ['--audit-log= cart.js', /--audit-log.*empty/],
  ['report main..nowhere', /nowhere/],
  ['report nowhere...main', /nowhere/],
  ['report cart.js', /cart\.js/],
  ['report --staged --worktree', /--staged.*--worktree/],
  ['report --staged main..HEAD', /range/],
  ['report --fail-on', /--fail-on/],
  ['why cart.js', /FILE:12/],
  ['why cart.js:0', /counting from 1/],
  ['why cart.js:5-2', /5-2/],
  ['why cart.js:99', /8 lines/],
  ['why missing.js:1', /missing\.js/],
  ['why logo.png:1', /binary/],
  ['why src:1', /folder/],
  ['history missing.js', /missing\.js/],
  ['history src', /folder/],
  ['history --grep= cart.js', /--grep/],
])('`cc-blame %s` is refused with its cause', ([call, cause]) => {
  expectRefusal(repo.ask(...call.split(' ')), cause);
});

test('an empty path or range is refused, not taken for the whole repository', () => {
  expectRefusal(repo.ask(''), /empty/);
  expectRefusal(repo.ask('report', ''), /an empty string is not a range/);
});

test('outside a repository, report and --rev say so', () => {
  const plain = repo.world.folder('plain');
  plain.write('a.txt', 'one\n');
  expectRefusal(plain.ask('report'), /repository.*\n.+/);
  expectRefusal(plain.ask('--rev', 'HEAD', 'a.txt'), /repository/);
});

test.for(['cart.js', 'report'])('without git, `cc-blame %s` says to install it', (argument) => {
  const env = { PATH: repo.world.folder('empty').root };
  expectRefusal(repo.askWith({ env }, argument), /git.*install/is);
});

test('a range of unrelated histories is refused', () => {
  const stray = repo.git('commit-tree', '-m', 'Stray', 'HEAD^{tree}');
  expectRefusal(repo.ask('report', `main..${stray}`), /common|merge base|unrelated/);
});

test('a reader that closes the pipe early causes no error', () => {
  repo.write('long.txt', 'a line of text\n'.repeat(5000));
  const { stdout, stderr } = repo.spawn('sh', ['-c', '"$0" "$1" long.txt | head -1', process.execPath, LAUNCHER]);
  expect({ stdout, stderr }).toEqual({ stdout: expect.stringMatching(/^long\.txt/), stderr: '' });
});

test('a line number after one of several paths points to why', () => {
  expectRefusal(shop().ask('cart.js', 'cart.js:2'), /cc-blame why FILE:LINE/);
});
