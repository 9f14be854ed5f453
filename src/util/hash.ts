/** Hashes lie below this, so that a sum of two is still exact. */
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
  return mix(low, high);
}

/** Like `hashOf`, for whole numbers such as hashes and times. */
export function hashNumbers(numbers: readonly number[]): number {
  let low = 0x811c9dc5 ^ numbers.length;
  let high = 0x01000193;
  for (let at = 0; at < 2 * numbers.length; at++) {
    const number = numbers[at >> 1] as number;
    const half = at & 1 ? number / 2 ** 32 : number;
    low = Math.imul(low ^ half, 0x9e3779b1) ^ (low >>> 15);
    high = Math.imul(high ^ half, 0x5bd1e995) ^ (high >>> 13);
  }
  return mix(low, high);
}

function mix(first: number, second: number): number {
  const low = Math.imul(first ^ (second >>> 16), 0x85ebca6b);
  const high = Math.imul(second ^ (low >>> 13), 0xc2b2ae35);
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}
