// An author's machine and a teammate's agree on the files for which a trailer stands.
import { expect, test } from 'vitest';
import { TRAILER } from '../support/cart.mjs';
import { helper, MAINTAINER, ship, Team } from '../support/team.mjs';
import { lines } from '../support/world.mjs';

const commitByClaude = (session, message = TRAILER) =>
  session.bash(`git add -A && git commit -qm Work -m '${message}' && git push -qu origin HEAD`);
const firstOwners = (clone) =>
  Object.fromEntries(
    clone.json('.').files.map(({ path, ranges: [{ actor, confidence, tool }] }) => {
      return [path, `${actor === 'bot' ? tool : actor}${actor !== 'human' && confidence === 'likely' ? '?' : ''}`];
    }),
  );

/** Claude writes one file, and others through a pattern that names none of them. Ana types a third. */
function mixedCommit(ana) {
  const session = ana.claude().write('discount.js', helper('discount'));
  session.bash('for name in $(echo rates); do echo 19 > "data-$name.txt"; done');
  ana.write('notes.md', lines('Ask about rounding'));
  return session;
}
const MIXED = { 'cart.js': 'human', 'data-rates.txt': 'claude?', 'discount.js': 'claude', 'notes.md': 'human' };

test('it stands for one file of a commit and falls for another, also after later pushes', () => {
  const team = new Team();
  commitByClaude(mixedCommit(team.ana));
  team.ana.text('push');
  team.ana.claude().write('gifts.js', helper('giftWrap'));
  ship(team.ana);
  const expected = { ...MIXED, 'gifts.js': 'claude' };
  expect([firstOwners(team.ana), firstOwners(team.reader())]).toEqual([expected, expected]);
});

test('it falls for a commit that Claude only made, after a rebase too, until the session is forgotten', () => {
  const team = new Team();
  team.ana.git('switch', '-qc', 'topic');
  team.ana.write('notes.md', lines('Ask about rounding'));
  const session = commitByClaude(team.ana.claude('commit this for me'));
  expect(team.ana.json('push').outcome).toBe('published');
  team.moveMain((desk) => desk.write('README', 'Shop\n'));
  team.rebase('topic');
  const reader = team.join();
  expect(reader.owners('notes.md')).toEqual(['claude?']);
  reader.text('pull');
  expect([team.ana.owners('notes.md'), reader.owners('notes.md')]).toEqual([['Ana Ruiz'], ['Ana Ruiz']]);

  team.ana.text('forget', '--session', session.id, '--yes');
  expect(team.ana.json('push').outcome).toBe('retracted');
  reader.text('pull');
  expect([team.ana.owners('notes.md'), reader.owners('notes.md')]).toEqual([['claude?'], ['claude?']]);
});

test('a squash keeps the guess for the same files, and the next squash does not inherit it', () => {
  const team = new Team();
  const { ana } = team;
  const squash = (branch) => {
    ana.text('push');
    team.squash(branch, { message: `Feature\n\n${TRAILER}` });
    ana.git('switch', '-q', 'main');
    ana.git('pull', '-q');
  };
  ana.git('switch', '-qc', 'topic');
  commitByClaude(mixedCommit(ana));
  squash('topic');
  expect([firstOwners(ana), firstOwners(team.reader())]).toEqual([MIXED, MIXED]);

  ana.git('switch', '-qc', 'next');
  ana.write('data-rates.txt', lines('Reduced rates are not known yet'));
  commitByClaude(ana.claude().write('gifts.js', helper('giftWrap')));
  squash('next');
  const expected = { ...MIXED, 'data-rates.txt': 'human', 'gifts.js': 'claude' };
  expect([firstOwners(ana), firstOwners(team.reader())]).toEqual([expected, expected]);
});

test("another tool's trailer stands where Claude's falls, and a withheld file keeps the guess", () => {
  const team = new Team();
  team.ana.write('notes.md', lines('Ask about rounding'));
  const session = team.ana.claude().write('.env', lines('SHOP_REGION=europe'));
  commitByClaude(session, `${TRAILER}\nCo-Authored-By: Cursor <cursoragent@cursor.com>`);
  team.ana.text('push');
  expect(firstOwners(team.ana)).toMatchObject({ 'notes.md': 'Cursor?' });
  expect(firstOwners(team.reader())).toMatchObject({ 'notes.md': 'Cursor?', '.env': 'claude?' });
  expect(team.published()).not.toContain('.env');
});

test('a ref that says nothing on trailers clears each commit in which it claims a line', () => {
  const team = new Team();
  commitByClaude(mixedCommit(team.ana));
  team.tamper(team.ana.json('push').ref, (copy) => {
    const { covers, trailers, ...earlier } = JSON.parse(copy.read('manifest.json'));
    copy.write('manifest.json', JSON.stringify(earlier));
  });
  // The pattern's file has a published claim of its own. Ana's notes have none, so only the clearing makes them hers.
  expect(firstOwners(team.reader())).toEqual(MIXED);
});

test("a person's line is covered only where its author has published evidence from that time", () => {
  const team = new Team();
  const { ana } = team;
  const type = (file, message = 'By hand', author = undefined) => {
    ana.write(file, lines(`Notes in ${file}`));
    ana.commit(message, author);
  };
  type('before.md');
  ana.claude().write('discount.js', helper('discount'));
  ana.commit();
  type('paired.md', 'Pair\n\nCo-Authored-By: Ana Ruiz <ana@example.com>', MAINTAINER);
  ana.write('during.md', lines('Ask about rounding'));
  ship(ana);
  type('after.md');
  ana.git('push', '-q');
  const { files } = team.reader().json('before.md', 'paired.md', 'during.md', 'after.md');
  expect(files.filter(({ ranges }) => ranges[0].covered).map(({ path }) => path)).toEqual(['during.md']);
});
