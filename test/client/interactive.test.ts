// What only a person at the keyboard can do.
import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { lines, World } from '../support/world.mjs';
import { BINARY, bash, edit, read } from './client.mjs';
import { openClaude } from './tui.mjs';

const SHIPPING = 'export const shipping = (cents) => (cents >= FREE_FROM ? 0 : FLAT_RATE);';
const HAND = 'export const count = (items) => items.reduce((n, item) => n + item.quantity, 0);';
const PATIENCE_MS = 60_000;

/** Opens the interactive client in a checkout. It asks for permission, except for the tools that are `allowed`. */
async function interactive(checkout, ...allowed) {
  const { home, storeFolder } = checkout.world;
  const args = ['--permission-mode', 'default', ...allowed.flatMap((name) => ['--allowedTools', name])];
  const ui = await openClaude({
    claudeBin: BINARY,
    cwd: checkout.root,
    home,
    args,
    env: { CC_BLAME_HOME: storeFolder },
  });
  onTestFinished(() => ui.close());
  return ui;
}

function start() {
  const repo = new World({ start: null }).repository({
    'cart.js': lines('const rate = 1;', 'const total = price * rate;'),
    'gen.sh': lines('seq 101 102 > table.txt'),
    'serve.sh': lines('until [ -e ../stop ]; do sleep 0.1; done'),
  });
  repo.text('init', '--yes');
  return repo;
}

test('a command that is stopped with Esc has still written, and a task that has ended casts no doubt', async () => {
  const repo = start();
  const ui = await interactive(repo, 'Bash');
  await ui.send('Add shipping', [bash(`echo '${SHIPPING}' > ship.js; sh gen.sh; touch ../ready; sleep 600`)]);
  await vi.waitFor(() => fs.accessSync(repo.path('../ready')), PATIENCE_MS);
  await ui.keys('Escape');
  await ui.waitFor(/Interrupted/);

  await ui.ask('Serve it', [bash('sh serve.sh', { run_in_background: true })]);
  const noticed = ui.queue([]);
  repo.write('../stop', '');
  await noticed();
  repo.write('count.js', lines(HAND));

  expect(repo.owners('ship.js')).toEqual(['claude']);
  expect(repo.owners('table.txt')).toEqual(['claude?', 'claude?']);
  expect(repo.owners('count.js')).toEqual(['Dev']);
});

test('a rejected edit raises no alarm, and what is saved before a command is allowed is not the command’s', async () => {
  const repo = start();
  const cart = repo.path('cart.js');
  const ui = await interactive(repo);
  await ui.send('Raise the rate', [read(cart), edit(cart, 'rate = 1', 'rate = 2')]);
  await ui.reject();
  await ui.waitFor(/Rejected update/);

  await ui.ask('Rename it', [bash("sed -i 's/price/priceInCents/' cart.js")], async () => {
    await ui.waitFor(/Do you want to proceed/);
    repo.append('cart.js', lines(HAND));
    // Long enough for a person to have done that.
    await new Promise((resolve) => setTimeout(resolve, 2000));
    await ui.keys('Enter');
  });

  expect(repo.owners('cart.js')).toEqual(['Dev', 'claude?', 'Dev']);
  expect(repo.json('archive').unreadable).toBe(0);
});
