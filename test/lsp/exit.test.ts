import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Editor } from '../support/lsp-client.mjs';
import { lines, World } from '../support/world.mjs';

test('the server ends cleanly in the middle of its work with SQLite', async () => {
  const repo = new World().repository({ 'cart.js': lines('export const items = [];') });
  const session = repo.claude();
  for (let index = 0; index < 3000; index++) session.write(`file${index % 9}.js`, lines(`// ${index}`));
  for (const wait of [150, 200, 250, 300, 400, 500]) {
    const editor = await new Editor(repo, { env: { CC_BLAME_HOME: `${repo.world.home}/store${wait}` } }).start();
    await editor.open('cart.js');
    await setTimeout(wait);
    expect(await editor.stop()).toBe(0);
  }
});
