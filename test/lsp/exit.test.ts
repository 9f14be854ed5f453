import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Editor } from '../support/lsp-client.mjs';
import { bulkHistory } from '../support/store.mjs';
import { lines, World } from '../support/world.mjs';

test('the server ends cleanly in the middle of its work with SQLite', async () => {
  const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
  bulkHistory(repo.world, { sessions: 1, calls: 3000 });
  const sizeOf = (file) => fs.statSync(file, { throwIfNoEntry: false })?.size ?? -1;
  // The store's file appears as it is opened, and the log has pages once the tables are made and ingestion begins.
  const signs = { opening: (store) => sizeOf(store) >= 0, ingesting: (store) => sizeOf(`${store}-wal`) > 0 };
  for (const [name, hasBegun] of Object.entries(signs)) {
    const folder = `${repo.world.home}/${name}`;
    const editor = await new Editor(repo, { env: { CC_BLAME_HOME: folder } }).start();
    await editor.open('cart.js');
    await vi.waitUntil(() => hasBegun(`${folder}/store.db`), { interval: 1, timeout: 60_000 });
    expect(await editor.stop()).toBe(0);
  }
});
