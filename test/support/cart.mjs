import { ANA, DAY, lines, World } from './world.mjs';

export const CART = lines(
  'export function total(items) {',
  '  let sum = 0;',
  '  for (const item of items) {',
  '    sum += item.price;',
  '  }',
  '  return sum;',
  '}',
);
export const TAX = lines(
  'export function taxOn(cents, region) {',
  '  const rate = ratesByRegion.get(region) ?? DEFAULT_RATE;',
  '',
  '  return Math.round(cents * rate);',
  '}',
);
export const SOLD_OUT = '    if (item.soldOut) continue;';
export const NOTE = '// Discounts are settled at the checkout.';
export const TRAILER = 'Co-Authored-By: Claude Opus 5.6 <noreply@anthropic.com>';

/** A repository in which a colleague, Ana, has committed cart.js and any other `files`. */
export function shop(files = {}, world = new World({ start: Date.now() - 4 * DAY }), name = 'shop') {
  const repo = world.repository(null, name);
  for (const [file, text] of Object.entries({ 'cart.js': CART, ...files })) repo.write(file, text);
  repo.commit('Add the cart', ANA);
  return repo;
}

/** The old and new text of the edit that makes SOLD_OUT line 4 of the cart. */
export const SKIP_SOLD_OUT = ['    sum += item.price;', `${SOLD_OUT}\n    sum += item.price;`];

/** Claude adds line 4 to the cart. Returns the session. */
export function claudeSkipsSoldOut(repo, { file = 'cart.js', ...options } = {}) {
  return repo.claude('skip sold-out items', options).edit(file, ...SKIP_SOLD_OUT);
}

/** Claude adds line 4 to the cart and the user a note at its end, which gives the picture BOTH. */
export function bothEdit(repo, { file = 'cart.js', ...options } = {}) {
  const session = claudeSkipsSoldOut(repo, { file, ...options });
  repo.append(file, lines(NOTE));
  return session;
}

export const BOTH = `
  claude | ${SOLD_OUT}
  Dev    | ${NOTE}`;

/** For `describe.each`: a main agent's transcript has each call's result, a subagent's only its input. */
export const TRANSCRIPTS = [
  ['with results', {}],
  ['with inputs only', { inputsOnly: true }],
];
