/** Hashes lie below this number, so that a sum of two is still exact. */
export const HASH_RANGE = 2 ** 52;

/** A quick hash, for telling texts apart. It is no defence against someone who wants two to be alike. */
export function hashOf(text: string): number {
  let low = 0x811c9dc5 ^ text.length;
  let high = 0x01000193;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x9e3779b1) ^ (low >>> 15);
    high = Math.imul(high ^ code, 0x5bd1e995) ^ (high >>> 13);
  }
  low = Math.imul(low ^ (high >>> 16), 0x85ebca6b);
  high = Math.imul(high ^ (low >>> 13), 0xc2b2ae35);
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

/** A hash of 104 bits, for a short text that stands for a cached answer. Loading `node:crypto` would take longer. */
export function longHashOf(text: string): string {
  return `${hashOf(text).toString(36)} ${hashOf(`${text.length} ${text}`).toString(36)}`;
}
