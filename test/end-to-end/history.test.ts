import { describe, expect, test } from 'vitest';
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
  expect(text).toContain(`in commit ${commit.slice(0, 7)}`);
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

describe('work that is alive outside this branch and its files', () => {
  const commitOnTopic = (repo) => {
    repo.git('checkout', '-qb', 'topic');
    repo.commit();
    repo.git('checkout', '-q', 'main');
  };
  const fateOf = (repo, ...args) => repo.json('history', ...args).entries.find(({ type }) => type === 'edit').fate;
  const whereabouts = (repo) => Object.entries(repo.json('sessions', 'last').fate).filter(([, amount]) => amount);
  const places = {
    'on another branch': ['elsewhere', 'onOtherBranches', commitOnTopic],
    'on a remote-tracking branch alone': [
      'elsewhere',
      'onOtherBranches',
      (repo) => {
        commitOnTopic(repo);
        repo.git('update-ref', 'refs/remotes/origin/topic', 'topic');
        repo.git('branch', '-qD', 'topic');
      },
    ],
    'in a stash below the latest': [
      'stashed',
      'stashed',
      (repo) => {
        repo.git('stash', '-q');
        repo.append('cart.js', lines(NOTE));
        repo.git('stash', '-q');
      },
    ],
    'staged, and then stashed': [
      'stashed',
      'stashed',
      (repo) => {
        repo.git('add', '-A');
        repo.git('stash', '-q');
      },
    ],
    'in the index alone': [
      'uncommitted',
      'uncommitted',
      (repo) => {
        repo.git('add', '-A');
        repo.git('restore', '--source=HEAD', '--worktree', 'cart.js');
      },
    ],
  };

  test.for(Object.keys(places))('is found %s', (name) => {
    const [fate, field, putAway] = places[name];
    const repo = shop();
    claudeSkipsSoldOut(repo);
    putAway(repo);
    expect([fateOf(repo, 'cart.js'), fateOf(repo, '--grep', 'soldOut', '.')]).toEqual([fate, fate]);
    expect(whereabouts(repo)).toEqual([[field, 1]]);
  });

  test('is found in a stash of untracked files, until that is dropped', () => {
    const repo = shop();
    const session = claudeSkipsSoldOut(repo);
    repo.commit();
    session.write('tax.js', TAX);
    repo.git('stash', '-qu');
    const fates = () => [fateOf(repo, '--grep', TAX, '.'), repo.json('sessions', 'last').fate.stashed];
    expect(fates()).toEqual(['stashed', TAX.split('\n').length - 1]);
    expect(repo.text('sessions', 'last')).toContain('in the stash');
    repo.git('stash', 'drop');
    expect(fates()).toEqual(['overwritten', 0]);
  });

  test('is found in another worktree, before and after it is committed there with no branch', () => {
    const repo = shop();
    const other = repo.world.folder('other');
    repo.git('worktree', 'add', '-q', '--detach', other.root);
    claudeSkipsSoldOut(other);
    expect([fateOf(repo, 'cart.js'), whereabouts(repo)]).toEqual(['other-worktree', [['inOtherWorktrees', 1]]]);
    expect(repo.text('history', 'cart.js')).toContain('uncommitted in another worktree');
    other.commit();
    expect([fateOf(repo, 'cart.js'), whereabouts(repo)]).toEqual(['elsewhere', [['onOtherBranches', 1]]]);
  });

  test('is on disk, when a revision is asked about', () => {
    const repo = shop();
    claudeSkipsSoldOut(repo);
    expect(fateOf(repo, '--rev', 'HEAD', 'cart.js')).toBe('uncommitted');
  });
});

test('--grep takes a text of several lines as a whole', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  const rows = repo.read('cart.js').split('\n');
  const [above, below] = [-1, 1].map((step) => rows[rows.indexOf(SOLD_OUT) + step]);
  const found = (text, path) => repo.json('history', '--grep', text, path).entries.map(({ type }) => type);
  for (const path of ['cart.js', '.']) {
    expect(found(lines(above, SOLD_OUT, below).replaceAll('\n', '\r\n'), path)).toEqual(['edit', 'change']);
    expect(found(`${SOLD_OUT}\nnever written`, path)).toEqual([]);
    expect(found(`${below}\n${SOLD_OUT}`, path)).toEqual([]);
  }
});

test.for([
  ['does not convert them', 'false', 1],
  ['converts them', 'true', 0],
])('saving with other line endings is the same change to every command when git %s', ([, autocrlf, changes]) => {
  const repo = shop();
  repo.git('config', 'core.autocrlf', autocrlf);
  repo.write('cart.js', repo.read('cart.js').replaceAll('\n', '\r\n'));
  const uncommitted = () => repo.json('history', 'cart.js').entries.filter(({ commit }) => commit === null);
  expect([repo.json('report').files.length, uncommitted().length]).toEqual([changes, changes]);
  expect(repo.json('cart.js').files[0].lastTouched.commit === null).toBe(changes === 1);
  repo.append('cart.js', `${NOTE}\r\n`);
  const blamed = repo.verdicts('cart.js').filter(({ commit }) => commit === null).length;
  expect([repo.json('report').totals.lines.human, uncommitted()[0].added.human]).toEqual([blamed, blamed]);
  expect(blamed === 1).toBe(changes === 0);
});

test('why counts no edit that came after a commit which was then rebased', () => {
  const repo = shop();
  claudeSkipsSoldOut(repo);
  repo.commit();
  repo.git('checkout', '-qb', 'topic');
  repo.write('ship.js', lines('export function ship(cents) {', '  return FLAT_RATE;', '}'));
  repo.commit();
  repo.claude().edit('ship.js', 'FLAT_RATE', 'flatRateFor(cents)');
  repo.commit();
  repo.git('rebase', '-q', '--force-rebase', 'main');
  expect(repo.text('why', 'ship.js:1')).not.toContain('1 edit');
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
