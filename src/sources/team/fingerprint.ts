import { getOrInsert } from '../../util/collections.ts';
import { sha256 } from '../../util/sha256.ts';

const DIGITS = 10;

/** Makes a function that fingerprints lines, each distinct one once. Published refs depend on its exact result. */
export function makeFingerprinter(): (line: string) => string {
  const known = new Map<string, string>();
  return (line) => getOrInsert(known, line, () => sha256(line.replace(/\s+/g, '')).slice(0, DIGITS));
}

export function pathFingerprint(path: string): string {
  return sha256(path).slice(0, DIGITS);
}
