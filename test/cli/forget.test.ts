import { expect, test } from 'vitest';
import { afterSpoolIngest, filesBelow, HookedSession } from '../support/hooks.mjs';
import { DAY, lines, World } from '../support/world.mjs';

const prompts = async (world) =>
  (await afterSpoolIngest(world)).flatMap(({ kind, text }) => (kind === 'prompt' ? text : []));
const onDisk = (world) => Object.values(filesBelow(world.storeFolder)).join();

test('a session goes from the store, the spool and the snapshots, and does not come back', async () => {
  const world = new World({ start: null });
  const repo = world.repository({ 'a.js': lines('one') });
  repo.claude('Keep this');
  const claude = new HookedSession(repo, { transcript: true }).prompt('Plan the surprise picnic');
  claude.edit('a.js', 'one', 'balloons').call('Bash', { command: 'make cake' });
  expect(repo.text('forget', '--session', claude.id.slice(0, 8), '--yes')).toMatch(/Forgot 5 events/);
  expect(onDisk(world).includes(claude.id)).toBe(false);
  claude.prompt('More picnic');
  repo.text('archive');
  expect(await prompts(world)).toEqual(['Keep this']);
  expect(onDisk(world).match(/picnic|balloons|cake/g)).toBeNull();
});

test('`last` is the latest session in this repository', async () => {
  const world = new World();
  const [shop, blog] = [world.repository({ a: '' }), world.repository({ a: '' }, 'blog')];
  for (const prompt of ['First', 'Second']) shop.claude(prompt);
  blog.claude('Elsewhere');
  shop.text('forget', '--session', 'last', '--yes');
  expect(await prompts(world)).toEqual(['First', 'Elsewhere']);
});

test('a repository goes with its worktrees, and a date takes what came before it', async () => {
  const world = new World();
  const [shop, blog] = [world.repository({ a: '' }), world.repository({ a: '' }, 'blog')];
  shop.git('worktree', 'add', '-q', '../side');
  blog.claude('Old post');
  world.tick(3 * DAY);
  const date = new Date(world.tick(0) - DAY).toISOString().slice(0, 10);
  shop.claude('In the shop');
  world.folder('side').claude('In its worktree');
  blog.claude('New post');
  shop.text('forget', '--repo', '--yes');
  expect(await prompts(world)).toEqual(['Old post', 'New post']);
  shop.text('forget', '--before', date, '--yes');
  shop.text('archive');
  expect(await prompts(world)).toEqual(['New post']);
});

test('it forgets nothing without consent, or on a doubtful request', async () => {
  const world = new World();
  const repo = world.repository();
  repo.claude('First', { id: 'ab-1' });
  repo.claude('Second', { id: 'ab-2' });
  const refusals = [
    [['--repo'], /--yes/],
    [['--yes'], /exactly one/],
    [['--yes', '--session', 'ab'], /2 sessions start/],
    [['--yes', '--session', 'zz'], /no session/],
    [['--yes', '--before', '2999-02-30'], /not a date/],
  ];
  for (const [args, reason] of refusals) {
    expect(repo.run('forget', ...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(reason) });
  }
  expect(await prompts(world)).toEqual(['First', 'Second']);
});
