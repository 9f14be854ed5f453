import fs from 'node:fs';
import { expect, test } from 'vitest';
import { NOTE, shop, TAX, TRAILER } from '../support/cart.mjs';
import { reportRows } from '../support/pictures.mjs';
import { ANA, lines } from '../support/world.mjs';

test.for([
  ['a trailer in lower case', 'Explain\n\nco-authored-by: Claude <noreply@anthropic.com>', undefined, 'claude?'],
  ["a colleague's trailer", `Explain\n\n${TRAILER}`, ANA, 'claude?'],
  ['Claude as the author', 'Explain', { name: 'Claude', email: 'noreply@anthropic.com' }, 'claude?'],
  ["another tool's trailer", 'Explain\n\nCo-authored-by: Cursor Agent <cursoragent@cursor.com>', undefined, 'bot'],
  [
    'a message that only talks of Claude',
    'Undo what Claude wrote\n\nIt had Co-Authored-By: Claude on it.',
    undefined,
    'Dev',
  ],
  ['a person who works at Anthropic', 'Explain', { name: 'Sam Abbot', email: 'sam@anthropic.com' }, 'Sam Abbot'],
])('with no edit on record, %s decides', ([, message, author, owner]) => {
  const repo = shop();
  repo.append('cart.js', lines(NOTE));
  repo.commit(message, author);
  expect(repo.owners('cart.js')[7]).toBe(owner);
});

test('a trailer adds nothing once an edit explains even a removed line of the commit', () => {
  const repo = shop();
  repo.write('tax.js', TAX);
  repo.claude().edit('cart.js', '  let sum = 0;\n', '');
  repo.commit(`Tidy\n\n${TRAILER}`);
  expect(repo.owners('tax.js')).toEqual(Array(5).fill('Dev'));
  expect(reportRows(repo, 'HEAD')).toEqual(['modified cart.js: claude -1', 'added tax.js: human +5']);
});

test.for([
  ['a command', (session) => session.bash("sed -i 's/sum/subtotal/' cart.js")],
  ['an edit', (session) => session.edit('cart.js', '  return sum;\n}\n', `  return sum;\n}\n${TAX}\n`)],
])('%s that landed in an earlier commit does not overrule a later trailer', ([, write]) => {
  const repo = shop();
  write(repo.claude());
  repo.commit('Recorded');
  repo.write(
    'cart.js',
    repo.read('cart.js').replace('  const rate', '\tconst rate').replace('item.price', 'item.cents'),
  );
  repo.write('notes.js', lines(NOTE));
  repo.commit(`Not recorded\n\n${TRAILER}`);
  expect(repo.verdicts('notes.js')).toMatchObject([{ actor: 'claude', confidence: 'likely', source: 'commit' }]);
});

test("a session that only commits a person's work under its trailer does not get it", () => {
  const repo = shop();
  repo.write('tax.js', TAX);
  repo.claude('commit this').bash('git status').bash(`git add -A && git commit -qm 'Add tax' -m '${TRAILER}'`);
  expect(repo.owners('tax.js')).toEqual(Array(5).fill('Dev'));
});

test.for([
  ['an empty file', ''],
  ['a lost commit', `${'1'.repeat(40)}\n`],
])('another branch that is %s changes no verdict', ([, content]) => {
  const repo = shop();
  repo.claude().bash("sed -i 's/sum/subtotal/' cart.js");
  repo.commit('Recorded');
  repo.write('notes.js', lines(NOTE));
  repo.commit(`Not recorded\n\n${TRAILER}`);
  const history = repo.json('history', 'cart.js');
  fs.writeFileSync(repo.path('.git/refs/heads/damaged'), content);
  expect(repo.json('history', 'cart.js')).toEqual(history);
  expect(repo.owners('notes.js')).toEqual(['claude?']);
  expect(repo.owners('cart.js').filter((owner) => owner.startsWith('claude'))).toHaveLength(3);
});
