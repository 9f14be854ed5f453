import { expect, test } from 'vitest';
import { CART, helper } from '../support/team.mjs';
import { ANA, lines, World } from '../support/world.mjs';

/** The exported records, each held to what Agent Trace 0.1.0 requires. */
function exported(repo, ...args) {
  const records = repo
    .text('export', ...args)
    .split('\n')
    .filter(Boolean)
    .map(JSON.parse);
  for (const record of records) {
    expect(record).toMatchObject({
      version: '0.1.0',
      id: expect.stringMatching(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/),
      timestamp: expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/),
      vcs: { type: 'git', revision: expect.stringMatching(/^[0-9a-f]{40}$/) },
      tool: { name: 'cc-blame', version: expect.any(String) },
    });
    for (const { path, conversations } of record.files) {
      expect(path).toMatch(/^[^/]/);
      for (const { contributor, ranges, url = 'urn:none' } of conversations) {
        expect(['human', 'ai', 'mixed', 'unknown']).toContain(contributor.type);
        if ('model_id' in contributor) expect(contributor.model_id).toMatch(/^anthropic\/.{1,240}$/);
        expect(url).toMatch(/^urn:[\w:.-]+$/);
        expect(ranges.every(({ start_line: start, end_line: end }) => start >= 1 && end >= start)).toBe(true);
      }
    }
  }
  return records;
}

test('a range gives one record for each commit, oldest first, numbered as in that commit', () => {
  const repo = new World().repository({ 'cart.js': CART });
  const session = repo.claude().write('cart.js', CART + helper('discount'));
  repo.append('cart.js', lines('// TODO: shipping'));
  const first = repo.commit();
  repo.write('cart.js', `// Cart\n${repo.read('cart.js')}`);
  const second = repo.commit('Comment', ANA);

  const records = exported(repo, 'HEAD~2..HEAD');
  expect(records.map(({ vcs }) => vcs.revision)).toEqual([first, second]);
  expect(records[0].files).toEqual([
    {
      path: 'cart.js',
      conversations: [
        {
          url: `urn:claude-code:session:${session.id}`,
          contributor: { type: 'ai', model_id: 'anthropic/claude-opus-5-6' },
          ranges: [{ start_line: 6, end_line: 12 }],
        },
        { contributor: { type: 'unknown' }, ranges: [{ start_line: 13, end_line: 13 }] },
      ],
    },
  ]);
  expect(records[0].id).not.toBe(records[1].id);
  expect(exported(repo)).toEqual([records[1]]);
  expect(exported(repo, 'HEAD..HEAD')).toEqual([]);
});

test('a guess is left unknown, and kept in the metadata', () => {
  const repo = new World().repository();
  repo.write('cart.js', CART);
  repo.commit('Add\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  const [{ files, metadata }] = exported(repo);
  expect(files[0].conversations).toEqual([
    { contributor: { type: 'unknown' }, ranges: [{ start_line: 1, end_line: 5 }] },
  ]);
  expect(metadata['cc-blame'].files[0].added).toMatchObject([{ actor: 'claude', confidence: 'likely' }]);
});

test('a commit that only deletes has no files, and its deletions in the metadata', () => {
  const repo = new World().repository({ 'cart.js': CART, 'old.js': helper('legacy') });
  repo.claude().edit('cart.js', '  for (const item of items) sum += item.price;\n', '');
  repo.git('rm', '-q', 'old.js');
  repo.commit();
  const [{ files, metadata }] = exported(repo);
  expect(files).toEqual([]);
  expect(metadata['cc-blame'].files).toMatchObject([
    { path: 'cart.js', status: 'modified', removed: [{ start: 3, end: 3, actor: 'claude' }] },
    { path: 'old.js', status: 'deleted', removed: [{ start: 1, end: 7, actor: 'human' }] },
  ]);
});

test('a merge has only the lines that neither side had', () => {
  const repo = new World().repository({ 'cart.js': CART });
  repo.git('switch', '-q', '-c', 'topic');
  repo.append('cart.js', lines('// theirs'));
  repo.commit();
  repo.git('switch', '-q', 'main');
  repo.append('cart.js', lines('// ours'));
  repo.commit();
  repo.spawn('git', ['merge', 'topic']);
  repo.claude().write('cart.js', CART + lines('// ours', '// theirs', 'export const resolvedByClaude = true;'));
  repo.commit();
  expect(exported(repo)[0].files[0].conversations).toMatchObject([
    { contributor: { type: 'ai' }, ranges: [{ start_line: 8, end_line: 8 }] },
  ]);
});

test('a range that names no commit is an error', () => {
  const repo = new World().repository({ 'cart.js': CART });
  expect(repo.ask('export', 'nowhere..HEAD')).toMatchObject({ status: 2, stderr: expect.stringContaining('nowhere') });
});
