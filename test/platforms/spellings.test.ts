// Git's settings say how the file system compares names, so these run on any. TMPDIR can put them on one that folds.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { canonicalPath, parentOf } from '../../src/util/paths.ts';
import { logCall } from '../support/audit-log.mjs';
import { foldsCase } from '../support/platform.mjs';
import { lines, World } from '../support/world.mjs';

const [OLD, NEW] = ['const rate = 1;', 'const rate = currentRate(region);'];
const [COMPOSED, DECOMPOSED] = ['NFC', 'NFD'].map((form) => 'Café/Menü.js'.normalize(form));

function start(file, setting = 'core.ignoreCase', value = 'true') {
  const repo = new World().repository({ [file]: lines('// rates', OLD) });
  repo.git('config', setting, value);
  return repo;
}

/** Claude edits `file`, and its transcript names `spelling`. */
function editAs(repo, file, spelling) {
  const { transcript } = repo.claude().edit(file, OLD, NEW);
  const [real, recorded] = [file, spelling].map((name) => JSON.stringify(repo.path(name)));
  fs.writeFileSync(transcript, repo.read(transcript).replaceAll(real, recorded));
}

test.each([
  ['core.ignoreCase', 'Button.js', 'button.js'],
  ['core.ignoreCase', 'src/Ui/Button.js', 'SRC/ui/Button.js'],
  ['core.ignoreCase', 'Button.js', '../SHOP/Button.js'],
  ['core.ignoreCase', 'Ärger.js', 'ärger.js'],
  ['core.precomposeUnicode', COMPOSED, DECOMPOSED],
])('with %s, an edit of %s counts when it is recorded as %s', (setting, file, spelling) => {
  const repo = start(file, setting);
  editAs(repo, file, spelling);
  repo.git('add', '-A');
  expect(repo.ask('report', '--hook', '--fail-on', file).status).toBe(1);
  repo.commit();
  expect(repo.owners(file)).toEqual(['Dev', 'claude']);
});

test.each([
  ['core.ignoreCase', 'src/Plain.js', 'SRC/plain.js'],
  ['core.ignoreCase', 'src/Ärger.js', 'Src/ärger.js'],
  ['core.precomposeUnicode', COMPOSED, DECOMPOSED],
])('with %s, %s can be asked for as %s', (setting, file, spelling) => {
  const repo = start(file, setting);
  repo.claude().edit(file, OLD, NEW);
  repo.commit();
  const { files } = repo.json(file);
  expect(files).toMatchObject([{ path: file, ranges: [{ actor: 'human' }, { actor: 'claude' }] }]);
  expect(repo.json(spelling).files).toEqual(files);
  expect(repo.json(spelling.split('/')[0]).files).toMatchObject([{ path: file }]);
  expect(repo.owners(spelling, '--rev', 'HEAD')).toEqual(['Dev', 'claude']);
});

test.skipIf(foldsCase())(
  'where case counts, an edit of a namesake is not this file’s, and the cache does not keep that answer',
  () => {
    const repo = start('Button.js', 'core.ignoreCase', 'false');
    editAs(repo, 'Button.js', 'button.js');
    repo.commit();
    expect(repo.owners('Button.js')).toEqual(['Dev', 'Dev']);
    repo.git('config', 'core.ignoreCase', 'true');
    expect(repo.owners('Button.js')).toEqual(['Dev', 'claude']);
  },
);

test('an audit log and an ignored file are matched in any case too', () => {
  const repo = start('Button.js');
  repo.write('.git/info/exclude', 'Local.js\n');
  repo.write('Local.js', lines(OLD));
  editAs(repo, 'Local.js', 'local.js');
  logCall(repo.world, 'Edit', { file_path: repo.path('button.js') });
  repo.replace('Button.js', OLD, NEW);
  expect([repo.owners('Local.js'), repo.owners('Button.js')]).toEqual([['claude'], ['Dev', 'claude?']]);
});

test('a rename that changes only the case keeps each line’s owner', () => {
  const repo = start('button.js');
  const claude = repo.claude().edit('button.js', OLD, NEW);
  repo.commit();
  claude.bash('git mv button.js Button.js');
  expect(repo.owners('Button.js')).toEqual(['Dev', 'claude']);
  repo.append('Button.js', lines('export default rate;'));
  repo.commit();
  expect(repo.owners('Button.js')).toEqual(['Dev', 'claude', 'Dev']);
});

test.each([
  [String.raw`\\srv\share\shop\..\Cart.js`, null, '//srv/share/Cart.js'],
  [String.raw`src\Cart.js`, String.raw`\\wsl.localhost\Debian\shop`, '//wsl.localhost/Debian/shop/src/Cart.js'],
  ['Cart.js', '//srv/share', '//srv/share/Cart.js'],
  [String.raw`\\?\UNC\srv\share\Cart.js`, null, '//srv/share/Cart.js'],
  [String.raw`\\?\C:\shop\Cart.js`, null, 'c:/shop/Cart.js'],
  ['Cart.js', 'C:\\', 'c:/Cart.js'],
  ['/c/shop/Cart.js', 'D:\\', 'c:/shop/Cart.js'],
  ['Cart.js', '/', '/Cart.js'],
])('%s in %s is %s', (file, cwd, canonical) => {
  expect(canonicalPath(file, cwd)).toBe(canonical);
});

test('the way up ends at a drive or a share', () => {
  const upFrom = (file) => (file === null ? [] : [file, ...upFrom(parentOf(file))]);
  expect(['c:/a/b', '//srv/share/a', '/a'].map(upFrom)).toEqual([
    ['c:/a/b', 'c:/a', 'c:/'],
    ['//srv/share/a', '//srv/share'],
    ['/a', '/'],
  ]);
});
