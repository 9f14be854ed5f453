import { expect, onTestFinished } from 'vitest';
import { Editor } from '../support/lsp-client.mjs';
import { ANA, lines, World } from '../support/world.mjs';

export const CART = lines('export function total(items) {', '  return sumOfPrices(items);', '}');
export const GUARD = '  if (items.length === 0) return NOTHING_TO_PAY;';

/** Ana's cart.js, in which Claude has added line 2. */
export function guardedShop(prompt = 'handle the empty cart') {
  const repo = new World().repository();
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

export const soon = (look) => expect.poll(look, { timeout: 60_000 });
