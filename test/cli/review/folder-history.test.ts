import { expect, test } from 'vitest';
import { shop, TAX } from '../../support/cart.mjs';
import { ANA, lines, World } from '../../support/world.mjs';

const CHECK = 'checkStock(items[0], (a|b).*, $limit);';
const FIND = '(a|b).*, $limit';
const story = (repo, ...args) =>
  repo.json('history', ...args, '--grep', FIND).entries.map(({ type, path, fate, matches }) => {
    const what = matches.map(({ change, actor, author }) =>
      [change, actor === 'human' ? author.name : actor].join(' '),
    );
    return `${type} ${path}: ${what.join(', ').trim()}${fate ? ` (${fate})` : ''}`;
  });

test('it finds who added and who removed a text in any file below, through renames and deletions', () => {
  const repo = shop({ 'src/tax.js': TAX, 'other/stock.js': lines(CHECK) });
  repo.write('src/tax.js', TAX + lines(CHECK));
  repo.commit('Check the stock', ANA);
  repo.git('mv', 'src/tax.js', 'src/rates.js');
  repo.commit('Rename');
  repo
    .claude('Move the check')
    .edit('src/rates.js', lines(CHECK), '')
    .write('src/deep/stock.js', lines(CHECK, 'reorderFromVendor(items);'));
  repo.commit();
  repo.git('rm', '-q', 'src/deep/stock.js');
  repo.commit('Drop it');
  repo.write('src/new.js', lines(`// Explain ${FIND} to the night shift`));

  expect(story(repo, 'src')).toEqual([
    'change src/tax.js: added Ana Ruiz',
    'edit src/rates.js: removed (committed)',
    'edit src/deep/stock.js: added (committed)',
    'change src/deep/stock.js: added claude',
    'change src/rates.js: removed claude',
    'change src/deep/stock.js: removed Dev',
    'change src/new.js: added Dev',
  ]);
  expect(story(repo, '.')[0]).toBe('change other/stock.js: added Ana Ruiz');
  expect(story(repo, 'src/deep')).toHaveLength(3);
  expect(story(repo, 'src', '--rev', 'HEAD~3')[0]).toBe('change src/tax.js: added Ana Ruiz');
  expect(repo.text('history', 'src', '--grep', FIND)).toMatch(
    / {2}src\/rates\.js\n {2}removed by Claude \w{8}: checkStock/,
  );
  expect(repo.text('history', 'src', '--grep', 'nowhere')).toContain('No commit or recorded edit');
  expect(repo.ask('history', 'src')).toMatchObject({ status: 2, stderr: expect.stringContaining('--grep TEXT') });
});

test('a folder outside git is searched through its recorded edits', () => {
  const folder = new World().folder('notes');
  folder.claude().write('a.js', lines(CHECK)).write('b.js', TAX);
  expect(story(folder, '.')).toEqual([`edit ${folder.path('a.js')}: added (present)`]);
});
