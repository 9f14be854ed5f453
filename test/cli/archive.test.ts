import fs from 'node:fs';
import { expect, test } from 'vitest';
import { World } from '../support/world.mjs';

test('archive says what the store holds and what it had to skip', () => {
  const world = new World({ start: Date.parse('2026-03-04T10:00:00Z') });
  const shop = world.folder('shop');
  fs.appendFileSync(shop.claude().write('a.js', 'a\n').transcript, '{"cut\n');

  expect(shop.text('archive', '--quiet')).toBe('');
  expect(shop.text('archive').split('\n')).toEqual([
    'The store holds 2 events with 1 edit, from 1 session.',
    '  transcript  2026-03-04 to 2026-03-04',
    `It takes 0.2 MB in ${world.storeFolder}.`,
    'Skipped 1 damaged record. `cc-blame doctor` says where.',
    '',
  ]);
  expect(shop.json('archive')).toMatchObject({
    schema: 1,
    sessions: 1,
    events: 2,
    edits: 1,
    damaged: 1,
    sources: [{ source: 'transcript', first: '2026-03-04T10:01:00Z' }],
  });
});

test('only the configured folder is searched, and an empty answer names it', () => {
  const world = new World();
  const shop = world.folder('shop');
  shop.claude().write('a.js', 'a\n');
  world.env.CLAUDE_CONFIG_DIR = shop.path('missing');
  expect(shop.text('archive')).toContain(`Nothing to archive yet. Searched ${shop.path('missing/projects')}.`);
});
