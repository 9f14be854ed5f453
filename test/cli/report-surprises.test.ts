import { expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';

const NOTE = '1 file with surprising writes by Claude; see `cc-blame surprises`';

test('the pre-commit report mentions each surprise once, and the full report until it has been seen', () => {
  const repo = new World().repository({ 'a.js': lines('one'), '.gitignore': lines('.env') });
  repo.append('a.js', lines('two'));
  repo.git('add', 'a.js');
  expect(repo.text('report', '--hook')).toBe('');

  const claude = repo.claude().write('.env', lines('MODE=test'));
  expect(repo.text('report', '--hook')).toBe(`cc-blame: ${NOTE}\n`);
  expect(repo.text('report', '--hook')).toBe('');
  expect(repo.text('report')).toContain(NOTE);

  claude.write('b.js', lines('export const fresh = makeSomethingNew();'));
  claude.write('.env', lines('MODE=live'));
  repo.git('add', 'b.js');
  expect(repo.text('report', '--hook').split('\n')).toEqual([
    'cc-blame: Claude touched 1 of 2 staged files',
    expect.stringContaining('b.js'),
    `cc-blame: ${NOTE}`,
    '',
  ]);
  expect(repo.text('report', '--trailers')).toBe(`Claude-Session: ${claude.id}\n`);

  repo.text('surprises');
  expect(repo.text('report', '--hook') + repo.text('report')).not.toContain('surpris');
});
