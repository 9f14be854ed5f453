import { expect, test } from 'vitest';
import { helper, ship, Team } from '../support/team.mjs';
import { lines, World } from '../support/world.mjs';

const flowed = (text) => text.replace(/\s+/g, ' ');

test("the footer names a teammate's evidence where the answer rests on it, and only there", () => {
  const team = new Team();
  team.ana.claude().write('discount.js', helper('discount'));
  ship(team.ana);
  const dev = team.reader();
  for (const args of [['discount.js'], ['.'], ['report', 'HEAD'], ['history', 'discount.js'], ['--html', '-']]) {
    expect(flowed(dev.text(...args))).toContain('Evidence: what Ana Ruiz shared.');
    expect(dev.text(...args)).not.toContain('evidence was found in');
  }
  expect(dev.ask('--json', 'discount.js').stderr).toBe('');
  expect(dev.text('cart.js')).not.toContain('Ana Ruiz shared');
  dev.claude().write('other.js', helper('other'));
  expect(flowed(dev.text('discount.js'))).toMatch(
    /Evidence: sessions since [\d-]+ on this machine; what Ana Ruiz shared\./,
  );
});

test('the footer names git-ai notes and commit credits', () => {
  const repo = new World().repository({ 'a.js': lines('one') });
  const prompts = { '0123456789abcdef': { agent_id: { tool: 'claude', id: 'chat-1', model: 'some-model' } } };
  const metadata = JSON.stringify({ schema_version: 'authorship/3.0.0', prompts });
  repo.git('notes', '--ref=ai', 'add', '-m', lines('a.js', '  0123456789abcdef 1', '---', metadata));
  expect(flowed(repo.text('a.js'))).toContain('Evidence: git-ai notes. Lines it does not explain show the git author.');
  repo.write('b.js', lines('two'));
  repo.commit('More\n\nCo-Authored-By: Claude <noreply@anthropic.com>');
  expect(flowed(repo.text('b.js'))).toContain('show the git author, or the tool that their commit credits.');
});

test('the footer gives no count of sessions, which would be that of the whole machine', () => {
  const world = new World();
  const shop = world.repository({ 'a.js': lines('one') });
  shop.claude().write('c.js', helper('here'));
  world
    .repository({ 'b.js': lines('two') }, 'other')
    .claude()
    .write('d.js', helper('there'));
  expect(flowed(shop.text('a.js'))).toMatch(/Evidence: sessions since [\d-]+ on this machine\./);
  expect(flowed(shop.text('sessions'))).toContain('Covers 1 session in this repository');
});
