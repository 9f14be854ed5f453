import { expect, onTestFinished } from 'vitest';
import { Editor } from '../support/lsp-client.mjs';
import { ANA, lines, World } from '../support/world.mjs';

export const CART = lines('export function total(items) {', '  return sumOfPrices(items);', '}');
export const GUARD = '  if (items.length === 0) return NOTHING_TO_PAY;';

/** Ana's cart.js, in which Claude has added line 2. */
export function guardedShop(prompt = 'handle the empty cart', world = new World()) {
  const repo = world.repository();
  repo.write('cart.js', CART);
  repo.commit('Add the cart', ANA);
  repo.claude(prompt).edit('cart.js', '  return sum', `${GUARD}\n  return sum`);
  return repo;
}

export async function editorIn(repo, { env, ...options } = {}) {
  const editor = await new Editor(repo, { env }).start(options);
  onTestFinished(async () => expect(await editor.stop()).toBe(0));
  return editor;
}

/** The URI under which VS Code's Git extension shows a file at `ref`. */
export const gitUri = (repo, file, ref) =>
  `git:${repo.path(file)}?${encodeURIComponent(JSON.stringify({ path: repo.path(file), ref }))}`;

export const soon = (look) => expect.poll(look, { timeout: 60_000 });
