import { expect, test } from 'vitest';
import { lines, World } from '../support/world.mjs';
import { bash, claude, tool } from './client.mjs';

function start() {
  // Git keeps whole seconds, so a commit in the second in which a command starts could hold that command's work.
  const repo = new World().repository({
    'cart.js': lines('const rate = 1;', 'const total = price * rate;'),
    'gen.sh': lines('seq 101 102 > table.js'),
  });
  repo.world.time = null;
  repo.text('init', '--yes');
  return repo;
}

test('what a skill and a monitor write is Claude’s, and leaves a person’s later file theirs', async () => {
  const repo = start();
  const skill = ['---', 'name: table', 'description: Makes the table', 'allowed-tools: Bash', '---', '!`sh gen.sh`'];
  repo.write('.claude/skills/table/SKILL.md', lines(...skill));
  const command = "sleep 1; echo 'export const discount = couponFor(user);' >> cart.js; node -e 0";
  const script = [
    tool('Skill', { skill: 'table' }),
    tool('Monitor', { command, description: 'Wait', timeout_ms: 60_000 }),
  ];
  await claude(repo, 'Make the table', script, {
    args: ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Skill,Monitor'],
  });
  repo.write('notes.txt', lines('by hand'));
  expect(repo.owners('table.js')).toEqual(['claude?', 'claude?']);
  expect(repo.owners('cart.js')).toEqual(['Dev', 'Dev', 'claude']);
  expect(repo.owners('notes.txt')).toEqual(['Dev']);
});

test('a commit from inside the sandbox gets its report, with no warning and no false surprise', async () => {
  const repo = start();
  const settings = { sandbox: { enabled: true, allowUnsandboxedCommands: false } };
  const command = 'touch ~/outside; sh gen.sh && git add table.js && git commit -qm Generate';
  const { calls } = await claude(repo, 'Generate it', [bash(command)], { settings });
  expect(calls[0].result).toMatch(/Read-only file system[\s\S]*table\.js/);
  expect(calls[0].result).not.toMatch(/cannot use the store|surprising/);
});
