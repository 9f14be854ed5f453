import { expect, test } from 'vitest';
import { ANA, lines, World } from '../support/world.mjs';

const SESSION = '00000000-0000-4000-8000-000000000000';
const METADATA = {
  schema_version: 'authorship/3.0.0',
  prompts: { '0123456789abcdef': { agent_id: { tool: 'cursor', id: 'chat-1', model: 'gpt-5' }, messages: [] } },
  sessions: {
    s_029214368114a9: { agent_id: { tool: 'claude', id: SESSION, model: 'claude-opus-5-6' }, human_author: 'Ana Ruiz' },
  },
  humans: { h_384e3f831b1c86: { author: 'Ana Ruiz <ana@example.com>' } },
};

function noted(attestations, { file = 'a b.js', message = 'Add', ref = 'ai' } = {}) {
  const repo = new World().repository({ README: 'Shop\n' });
  repo.write(file, lines('one', 'two', 'three', 'four', 'five'));
  repo.commit(message, ANA);
  repo.git('notes', `--ref=${ref}`, 'add', '-m', lines(`"${file}"`, ...attestations, '---', JSON.stringify(METADATA)));
  return repo;
}

test('a note names Claude, other agents and people, and its claims are marked as guesses', () => {
  const repo = noted(['  s_029214368114a9::t_00000000000000 1-3', '  h_384e3f831b1c86 2', '  0123456789abcdef 4']);
  expect(repo.verdicts('a b.js')).toMatchObject([
    { actor: 'claude', confidence: 'likely', source: 'shared', session: SESSION, sharedBy: ANA },
    { actor: 'human', author: ANA },
    { actor: 'claude', model: 'claude-opus-5-6' },
    { actor: 'bot', tool: 'cursor', source: 'shared', model: 'gpt-5' },
    { actor: 'human' },
  ]);
});

test('a key that the note does not explain is an AI with no session', () => {
  const repo = noted(['  s_ffffffffffffff::t_00000000000000 1-2']);
  expect(repo.verdicts('a b.js')[0]).toMatchObject({ actor: 'bot', tool: 'AI', session: null });
  expect(repo.text('why', 'a b.js:1')).toContain('AI');
});

test("a key that only another commit's note explains names that session", () => {
  const repo = noted(['  s_029214368114a9::t_0 1']);
  for (const setting of ['grep.lineNumber', 'grep.column', 'submodule.recurse']) repo.git('config', setting, 'true');
  repo.write('later.js', lines('six', 'seven', 'eight'));
  repo.commit('More', ANA);
  const keys = ['  s_029214368114a9::t_1 1', '  0123456789abcdef 2', '  ffffffffffffffff 3'];
  repo.git('notes', '--ref=ai', 'add', '-m', lines('later.js', ...keys, '---', '{"prompts":{}}'));
  expect(repo.verdicts('later.js')).toMatchObject([
    { actor: 'claude', confidence: 'likely', session: SESSION, model: 'claude-opus-5-6' },
    { actor: 'bot', tool: 'cursor' },
    { actor: 'bot', tool: 'AI' },
  ]);
});

test('lines are looked up by the name and number that they had in the noted commit', () => {
  const repo = noted(['  s_029214368114a9::t_0 2'], { ref: 'ai-remote/origin' });
  repo.git('mv', 'a b.js', 'moved.js');
  repo.commit();
  repo.write('moved.js', `zero\n${repo.read('moved.js')}`);
  repo.commit();
  expect(repo.owners('moved.js')).toEqual(['Dev', 'Ana Ruiz', 'claude?', 'Ana Ruiz', 'Ana Ruiz', 'Ana Ruiz']);
});

test("a note outranks the commit's trailer", () => {
  const repo = noted(['  s_029214368114a9::t_0 5'], {
    message: 'Add\n\nCo-Authored-By: Claude <noreply@anthropic.com>',
  });
  expect(repo.owners('a b.js')).toEqual([...Array(4).fill('Ana Ruiz'), 'claude?']);
});

test('a note is found in a tree that git has split into folders', () => {
  const repo = noted(['  s_029214368114a9::t_0 1']);
  const id = repo.git('rev-parse', 'HEAD');
  const move = `R ${id} ${id.slice(0, 2)}/${id.slice(2, 4)}/${id.slice(4)}`;
  const input = lines('commit refs/notes/ai', 'committer A <a> 1 +0000', 'data 0', 'from refs/notes/ai^0', move);
  expect(repo.spawn('git', ['fast-import', '--quiet'], { input }).status).toBe(0);
  expect(repo.owners('a b.js')[0]).toBe('claude?');
});
