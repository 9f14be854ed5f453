import { expect, test } from 'vitest';
import { recorderWatched } from '../../src/ingest/recorder-periods.ts';
import { afterSpoolIngest, HookedSession } from '../support/hooks.mjs';
import { HOUR, lines, World } from '../support/world.mjs';

function start(...flags) {
  const world = new World({ start: null });
  const repo = world.repository({ 'clean.js': lines('one'), 'dirty.js': lines('two') });
  repo.append('dirty.js', lines('from before'));
  repo.text('init', '--yes', ...flags);
  const watched = (file, from = Date.now() - HOUR) => {
    repo.text('archive');
    return afterSpoolIngest(world, (store) => recorderWatched(store)(repo.path(file), from, Date.now()));
  };
  return { world, repo, watched };
}

test('a file that was clean at init counts as watched since its last commit, and a dirty one from its next', async () => {
  const { watched } = start();
  const afterInit = Date.now();
  expect([await watched('clean.js'), await watched('new.js'), await watched('dirty.js')]).toEqual([true, true, false]);
  expect(await watched('dirty.js', afterInit)).toBe(true);
});

test('a project’s recorder watches no other repository', async () => {
  const { world, watched } = start('--project');
  const other = world.repository({ 'a.js': '' }, 'other');
  expect([await watched('clean.js'), await watched(other.path('a.js'), Date.now())]).toEqual([true, false]);
});

test('a gap, or a command that only a transcript holds, spoils the time around it in that repository', async () => {
  const { world, repo, watched } = start();
  world.repository({ 'a.js': '' }, 'other').claude().bash('true');
  expect(await watched('clean.js')).toBe(true);
  repo.claude().bash('true');
  const afterMiss = Date.now() + 1;
  expect([await watched('clean.js'), await watched('clean.js', afterMiss)]).toEqual([false, true]);
  new HookedSession(repo).call('Bash', { command: 'make' });
  expect(await watched('clean.js', afterMiss)).toBe(false);
});

test.each([
  ['uninstalled and installed again', (repo) => repo.text('uninstall', '--yes') && repo.text('init', '--yes')],
  ['deleted by hand', (repo) => repo.write(`${repo.world.claudeFolder}/settings.json`, '{}')],
])('a recorder that was %s did not watch all along', async (_, interrupt) => {
  const { repo, watched } = start();
  repo.append('clean.js', lines('more'));
  interrupt(repo);
  expect(await watched('clean.js')).toBe(false);
});
