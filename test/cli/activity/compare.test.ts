import { beforeAll, expect, test } from 'vitest';
import { lines, World } from '../../support/world.mjs';

let repo, first, third;
const counts = ({ files }) =>
  Object.fromEntries(files.map(({ name, a, b }) => [name, [a?.reads ?? null, b?.reads ?? null]]));

beforeAll(() => {
  repo = new World().repository({ 'a.js': '', 'b.js': '', 'c.js': '' });
  first = repo.claude('First').read('a.js').read('b.js').read('b.js');
  repo.claude('Second').read('a.js');
  const going = repo.claude('Going on').read('c.js');
  repo.write('CLAUDE.md', 'Read c.js first.\n');
  repo.commit('Guide Claude');
  going.prompt('More');
  repo.git('worktree', 'add', '-q', '../tree');
  third = repo.world.folder('tree').claude('Third').read('c.js').read('b.js').denied('Read', { file_path: 'a.js' });
});

test('two sessions are compared by file, across checkouts, without reads that were denied', () => {
  expect(counts(repo.json('compare', first.id, 'last'))).toEqual({ 'a.js': [1, 0], 'b.js': [2, 1], 'c.js': [0, 1] });
  expect(repo.text('compare', first.id, third.id).replace(/ +/g, ' ')).toContain(
    lines(
      'Read only by A: 1 file A B',
      ' a.js 1 -',
      '',
      'Read only by B: 1 file A B',
      ' c.js - 1',
      '',
      'Read by both: 1 file A B',
      ' b.js 2 1',
    ),
  );
});

test('--around compares the sessions on each side of a commit, and leaves out one that spans it', () => {
  const comparison = repo.json('compare', '--around', 'HEAD');
  expect(comparison).toMatchObject({ schema: 1, around: { leftOut: 1 }, a: { coverage: { sessions: 2 } } });
  expect(counts(comparison)).toEqual({ 'a.js': [2, 0], 'b.js': [2, 1], 'c.js': [0, 1] });
  expect(repo.json('compare', '--around', 'HEAD', '-n', '1').a.sessions).toMatchObject([{ title: 'Second' }]);
  expect(repo.text('compare', '--around', 'HEAD~')).toMatch(/Before +no sessions.*nothing to compare/s);
});

test('a log that has no reads is not taken to say that none were made', () => {
  const own = new World().repository({ 'a.js': '' });
  const session = own.claude().read('a.js');
  own.write('.claude/audit.log', lines('2026-03-04T10:11:12Z | session=logged | Edit | a.js'));
  expect(counts(own.json('compare', 'logged', session.id))).toEqual({ 'a.js': [null, 1] });
});

test.each([
  [['last'], 'needs two sessions'],
  [['last', 'last'], 'the same session'],
  [['--around', 'nowhere'], 'not a commit'],
])('%j is refused', (args, cause) => {
  expect(repo.ask('compare', ...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});
