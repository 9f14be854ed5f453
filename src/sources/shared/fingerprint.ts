import { entry } from '../../model/collections.ts';
import { digestOf } from '../digest.ts';

const DIGITS = 10;

/** Makes a function that fingerprints lines, each distinct one once. Published refs depend on its exact result. */
export function fingerprinter(): (line: string) => string {
  const known = new Map<string, string>();
  return (line) => entry(known, line, () => digestOf(line.replace(/\s+/g, '')).slice(0, DIGITS));
}
