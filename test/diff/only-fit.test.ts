import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findOnlyFit } from '../../src/diff/only-fit.ts';

function listFits([first, ...rest], all, from = 0) {
  if (first === undefined) return [[]];
  return all.flatMap((line, index) =>
    index >= from && line === first ? listFits(rest, all, index + 1).map((fit) => [index, ...fit]) : [],
  );
}

test('lines are placed exactly when a search of all ways finds one', () => {
  const lines = (maxLength) => fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength });
  const agrees = (some, all) => {
    const fits = listFits(some, all);
    expect(findOnlyFit(some, all)).toEqual(fits.length === 1 ? fits[0] : null);
  };
  fc.assert(fc.property(lines(4), lines(7), agrees), { seed: 1, numRuns: 2000 });
});
