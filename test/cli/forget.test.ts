import fs from 'node:fs';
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
    expect(repo.ask('forget', ...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(reason) });
  }
  expect(await prompts(world)).toEqual(['First', 'Second']);
});

const zeroFirstPage = (world) => fs.writeFileSync(`${world.storeFolder}/store.db`, Buffer.alloc(4096), { flag: 'r+' });
const deleteStore = (world) => fs.rmSync(`${world.storeFolder}/store.db`);
const said = (repo, ...args) => repo.text('forget', ...args).replace(/\s+/g, ' ');

test('a repository takes the words behind its edits from a session elsewhere, and leaves those of other work', async () => {
  const world = new World();
  const [shop, blog] = [world.repository({ a: '' }), world.repository({ a: '' }, 'blog')];
  const claude = world.folder('.').claude('Why are the picnic totals low?').title('Picnic totals');
  claude.write('.claude/plans/totals.md', lines('Tax the picnic')).tell('The picnic has no tax. Shall I add it?');
  claude.prompt('yes').tell('Adding the picnic tax.').write('shop/tax.js', lines('export const tax = 0.2;'));
  claude.subagent('Test the picnic', (agent) => agent.bash('grep -r picnic shop'));
  claude.tell('The picnic needs a post.').write('blog/tax.md', lines('Prices now include a tax.'));
  claude.tell('The picnic is taxed.');
  claude.prompt('Which post is next?').tell('One on prices.');
  claude.prompt('Write that').write('blog/prices.md', lines('Our prices are fair.'));
  claude.prompt('Round the picnic tax').edit('shop/tax.js', '0.2', '0.25').tell('The picnic tax is rounded.');

  const announcement = said(shop, '--repo', '--dry-run');
  expect(announcement).toContain('3 prompts that you typed in another folder');
  expect(announcement).toContain('1 file elsewhere: ~/.claude/plans/totals.md');
  expect(announcement).toContain('1 edit elsewhere, which will stay');
  shop.text('forget', '--repo', '--yes');
  expect(onDisk(world)).not.toMatch(/picnic/i);

  world.tick(30 * DAY);
  claude.prompt('Thanks');
  for (const change of [() => {}, deleteStore]) {
    change(world);
    expect([blog.owners('tax.md'), shop.owners('tax.js')]).toEqual([['claude'], ['Dev']]);
    expect(blog.text('why', 'tax.md:1')).toContain('Claude wrote this line');
    expect(blog.text('why', 'prices.md:1')).toContain('One on prices.');
    expect(onDisk(world)).not.toMatch(/picnic/i);
  }
  expect(await prompts(world)).toEqual(['Which post is next?', 'Write that', 'Thanks']);
});

test.each([
  ['rebuilt', zeroFirstPage],
  ['deleted', deleteStore],
])('what is forgotten stays out of a store that is %s', (_, spoil) => {
  const repo = new World().repository({ a: '' });
  repo.claude('Keep this');
  repo.claude('Plan the picnic').write('a', lines('balloons'));
  repo.text('forget', '--session', 'last', '--yes');
  spoil(repo.world);
  expect(repo.text('log', '--all')).toContain('Keep this');
  expect(onDisk(repo.world)).not.toMatch(/picnic|balloons/);
});

test('it names a damaged store before it deletes that, also when the store itself holds nothing', () => {
  const repo = new World().repository({ a: '' });
  const { transcript } = repo.claude('Plan the picnic');
  repo.processText('archive');
  fs.rmSync(transcript);
  zeroFirstPage(repo.world);
  repo.text('archive');
  expect(said(repo, '--repo', '--dry-run')).toMatch(/holds nothing.* deletes all of ~.store.damaged-\S+\.db/);
  expect(onDisk(repo.world)).toContain('picnic');
  repo.text('forget', '--repo', '--yes');
  expect(onDisk(repo.world)).not.toContain('picnic');
});

test('a command that another session is running is still compared, and the recorder stays known', () => {
  const world = new World({ start: null });
  const [shop, blog] = [world.repository({ a: '' }), world.repository({ a: '' }, 'blog')];
  shop.text('init', '--project', '--yes');
  shop.claude('In the shop');
  new HookedSession(blog).during('make', () => {
    shop.text('forget', '--repo', '--yes');
    blog.write('a', lines('generated'));
  });
  expect(blog.owners('a')).toEqual(['claude?']);
  expect(shop.ask('doctor').stdout).toContain('The recorder is installed');
});
