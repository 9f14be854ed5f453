import fs from 'node:fs';
import { expect, test } from 'vitest';
import { World } from '../support/world.mjs';

// A remote as cc-blame 0.1.0 left it. Never write it anew: every later version has to read this one.
const REMOTE = new URL('../fixtures/shared-ref-1/remote.fast-import', import.meta.url);
const SESSION = 'a7ba2a9c-0c1d-4e55-9a60-3f2b8c7d1e04';

test('a ref of format 1 gives the same answers, for the published commits and for their squash', () => {
  const world = new World();
  const remote = world.folder('remote.git');
  remote.git('init', '-q', '--bare');
  expect(remote.spawn('git', ['fast-import', '--quiet'], { input: fs.readFileSync(REMOTE) }).status).toBe(0);
  const clone = world.clone(remote, 'shop');
  expect(clone.json('pull').refs).toMatchObject([{ status: 'ok', unreadable: 0, holds: { lines: 10, prompts: 1 } }]);

  for (const revision of ['origin/topic', 'main']) {
    const owners = (file) => clone.owners(file, '--rev', revision);
    expect(owners('cart.js').slice(4)).toEqual(['Mo Tan', 'claude', 'mixed', ...Array(5).fill('claude'), 'Ana Ruiz']);
    expect(owners('connect.js')).toEqual(['claude', 'claude?', 'claude']);
    expect(clone.verdicts('connect.js', '--rev', revision)[0]).toMatchObject({
      source: 'shared',
      session: SESSION,
      subagent: { type: 'general-purpose' },
      model: 'claude-opus-5-6',
      sharedBy: { name: 'Ana Ruiz', email: 'ana@example.com' },
    });
  }
  expect(clone.json('why', 'cart.js:8').files[0].ranges[0].prompt).toBe('add discounts');
});
