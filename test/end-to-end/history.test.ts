import { expect, test } from 'vitest';
import { claudeSkipsSoldOut, NOTE, SKIP_SOLD_OUT, SOLD_OUT, shop, TAX } from '../support/cart.mjs';
import { ANA, lines, World } from '../support/world.mjs';

function timeline(repo, ...args) {
  return repo
    .json('history', ...args)
    .entries.map((entry) =>
      entry.type === 'edit'
        ? `Claude "${entry.prompt}": ${entry.fate}`
        : `${entry.author.name} ${entry.status}: ${entry.subject ?? 'not committed'}`,
    );
}

/** Who added and who removed `text` in commits and the working tree. */
function search(repo, text, file = 'cart.js') {
  const changes = repo.json('history', '--grep', text, file).entries.filter(({ type }) => type === 'change');
  return changes
    .flatMap(({ matches }) => matches)
    .map(({ change, actor, author }) => `${change} by ${actor === 'human' ? author.name : actor}`);
}

test("one timeline holds Claude's edits with their fates, commits and renames", () => {
  const repo = shop();
  const session = claudeSkipsSoldOut(repo);
  session.prompt('try rounding').edit('cart.js', 'return sum;', 'return roundToFiveCents(sum);');
  repo.replace('cart.js', 'return roundToFiveCents(sum);', 'return sum;');
  session.prompt('start over').denied('Write', { file_path: 'cart.js', content: TAX });
  const commit = repo.commit('Skip');
  repo.git('mv', 'cart.js', 'basket.js');
  repo.commit('Rename', ANA);
  session.prompt('add tax').edit('basket.js', 'return sum;', 'return sum + taxOn(sum, region);');

  expect(timeline(repo, 'basket.js')).toEqual([
    'Ana Ruiz added: Add the cart',
    'Claude "skip sold-out items": committed',
    'Claude "try rounding": overwritten',
    'Claude "start over": denied',
    'Dev modified: Skip',
    'Ana Ruiz renamed: Rename',
    'Claude "add tax": uncommitted',
    'Dev modified: not committed',
  ]);
  const text = repo.text('history', 'basket.js');
  expect(text).toContain(`in ${commit.slice(0, 7)}`);
  expect(text).toContain('cart.js → basket.js');
  expect(timeline(repo, '--rev', `${commit}~`, 'cart.js')).not.toContain('Dev modified: Skip');
});

test('an edit points at the commit that holds it after an amend', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  repo.commit();
  repo.git('commit', '-q', '--amend', '-m', 'Reworded');
  expect(repo.json('history', 'cart.js').entries[1].commits).toEqual([repo.git('rev-parse', 'HEAD')]);
});

test('an edit that is committed on another branch is not called overwritten', () => {
  const repo = shop();
  repo.git('checkout', '-qb', 'topic');
  claudeSkipsSoldOut(repo);
  repo.commit();
  repo.git('checkout', '-q', 'main');
  expect(timeline(repo, 'cart.js')).not.toContain('Claude "skip sold-out items": overwritten');
});

test('--grep finds who added and who removed a piece of text', () => {
  const repo = shop();
  const session = claudeSkipsSoldOut(repo);
  repo.commit();
  repo.replace('cart.js', `${SOLD_OUT}\n`, '');
  session.edit('cart.js', '  let sum = 0;\n', '');
  expect(search(repo, 'soldOut')).toEqual(['added by claude', 'removed by Dev']);
  repo.commit();
  expect(search(repo, 'item.soldOut)')).toEqual(['added by claude', 'removed by Dev']);
  expect(search(repo, 'let sum')).toEqual(['added by Ana Ruiz', 'removed by claude']);
  expect(repo.text('history', '--grep', 'let sum', 'cart.js')).toMatch(/removed by Claude \w+: let sum = 0;/);
  expect(repo.text('history', '--grep', 'l.t sum', 'cart.js')).toMatch(/No commit or recorded edit/);
});

test('--grep finds text that never reached a commit', () => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo
    .claude('tidy up')
    .edit('cart.js', ...SKIP_SOLD_OUT)
    .edit('cart.js', lines(NOTE), '');
  expect(repo.json('history', '--grep', 'Discounts', 'cart.js').entries).toMatchObject([
    { prompt: 'tidy up', matches: [{ change: 'removed', text: NOTE }] },
  ]);
});

test('it says who deleted a file', () => {
  const repo = shop();
  repo.claude('clean up').bash('rm cart.js');
  repo.commit('Clean');
  expect(timeline(repo, 'cart.js')).toEqual([
    'Ana Ruiz added: Add the cart',
    'Claude "clean up": committed',
    'Dev deleted: Clean',
  ]);
  expect(repo.text('history', 'cart.js')).toContain('deleted by Claude');
  expect(search(repo, 'item.price')).toEqual(['added by Ana Ruiz', 'removed by claude']);
});

test('a file that Claude made and removed between commits has a history', () => {
  const repo = shop();
  repo.claude('try it').write('scratch.js', TAX).bash('rm scratch.js');
  expect(repo.json('history', 'scratch.js').entries.map(({ tool }) => tool)).toEqual(['Write', 'Bash']);
});

test('a file outside any repository has a history from events alone', () => {
  const memory = new World().folder('.claude/projects/-shop/memory');
  const session = memory.claude('remember tabs').write('MEMORY.md', lines('- The user indents with tabs.'));
  session.prompt('remember cents').write('MEMORY.md', lines('- Prices are kept in cents.'));
  expect(timeline(memory, 'MEMORY.md')).toEqual([
    'Claude "remember tabs": overwritten',
    'Claude "remember cents": present',
  ]);
  expect(memory.json('history', '--grep', 'tabs', 'MEMORY.md').entries).toMatchObject([
    { prompt: 'remember tabs', matches: [{ change: 'added' }] },
    { prompt: 'remember cents', matches: [{ change: 'removed' }] },
  ]);
});
