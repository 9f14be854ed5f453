import { expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';

const NOTE = 'Claude also wrote 1 file worth a look; see `cc-blame surprises`';

test('the pre-commit report mentions each surprise of its own sessions once, and the full report until it has been seen', () => {
  const repo = new World().repository({ 'a.js': lines('one'), '.gitignore': lines('.env') });
  repo.append('a.js', lines('two'));
  repo.git('add', 'a.js');
  expect(repo.text('report', '--hook')).toBe('');

  const claude = repo.claude().write('.env', lines('MODE=test'));
  expect(repo.text('report', '--hook')).toBe('');
  repo.claude().write('../elsewhere.txt', lines('not of this commit'));

  claude.write('b.js', lines('export const fresh = makeSomethingNew();'));
  repo.git('add', 'b.js');
  expect(repo.text('report', '--hook').split('\n')).toEqual([
    'cc-blame: Claude touched at least 1 of 2 staged files',
    expect.stringContaining(claude.id.slice(0, 8)),
    expect.stringContaining('b.js'),
    `cc-blame: ${NOTE}`,
    '',
  ]);
  expect(repo.text('report', '--hook')).not.toContain(NOTE);
  expect(repo.text('report')).toContain(NOTE);
  claude.write('.env', lines('MODE=live'));
  expect(repo.text('report', '--hook')).toContain(NOTE);
  expect(repo.text('report', '--trailers')).toBe(`Claude-Session: ${claude.id}\n`);

  repo.text('surprises');
  expect(repo.text('report', '--hook') + repo.text('report')).not.toContain('surpris');
});
