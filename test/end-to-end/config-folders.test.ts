import fs from 'node:fs';
import { expect, test } from 'vitest';
import { storeOf } from '../support/store.mjs';
import { lines, World } from '../support/world.mjs';

const TAX = lines('export const withTax = (cents, rate) => Math.round(cents * (1 + rate));');

/** A Claude whose config folder is at `folder`, in the home folder, writes tax.js. */
function writtenFrom(folder) {
  const world = new World();
  const repo = world.repository({ 'cart.js': lines('const rate = 1;') });
  world.claudeFolder = `${world.home}/${folder}`;
  return { repo, claude: repo.claude().write('tax.js', TAX) };
}

test('a setting names further config folders, which doctor and the footer list', () => {
  const { repo } = writtenFrom('.claude-work');
  expect(repo.owners('tax.js')).toEqual(['Dev']);
  repo.git('config', '--global', '--add', 'cc-blame.claudeFolder', '~/.claude-work');
  repo.git('config', '--global', '--add', 'cc-blame.claudeFolder', '~/.claude-typo');
  expect(repo.owners('tax.js')).toEqual(['claude']);
  expect(repo.text('tax.js')).toContain('.claude-work/projects');
  const { stdout } = repo.ask('doctor');
  expect(stdout).toContain('.claude-work/projects');
  expect(stdout).toMatch(/\.claude-typo\s+has\s+no\s+transcripts/);
});

test('the folder of each Cowork task is found', () => {
  const apps = { darwin: 'Library/Application Support', win32: 'AppData/Roaming' }[process.platform] ?? '.config';
  const { repo } = writtenFrom(`${apps}/Claude/local-agent-mode-sessions/org/account/local_1/.claude`);
  expect(repo.owners('tax.js')).toEqual(['claude']);
  expect(repo.ask('doctor').stdout).toContain('local-agent-mode-sessions');
});

test.for([
  ['is still there', () => {}],
  ['is gone', (file) => fs.rmSync(file)],
])('an edit that an older version could not read raises no alarm when its transcript %s', ([, change]) => {
  const { repo, claude } = writtenFrom('.claude');
  repo.text('archive');
  const store = storeOf(repo.world);
  store.transaction(() => store.run('UPDATE inputs SET parser = 2, unreadable = 1'));
  change(claude.transcript);
  expect(repo.json('archive').unreadable).toBe(0);
});
