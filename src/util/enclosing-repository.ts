import { existsSync } from 'node:fs';
import { parentOf } from './paths.ts';

/**
 * Finds the top of the nearest checkout at or above a canonical path, without starting git. The search ends below any
 * of `ceilings`. `known` keeps the answer for each folder, for a caller that asks about many paths.
 */
export function findEnclosingRepository(
  place: string | null,
  ceilings: readonly string[] = [],
  known = new Map<string, string | null>(),
): string | null {
  if (place === null || ceilings.includes(place)) return null;
  if (!known.has(place))
    known.set(place, existsSync(`${place}/.git`) ? place : findEnclosingRepository(parentOf(place), ceilings, known));
  return known.get(place) ?? null;
}
