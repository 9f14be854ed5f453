import fc from 'fast-check';

/** Settings for `fc.assert`. For a long run: RUNS=100 SEED=7 npm test -- fuzz. */
export const seeded = (numRuns) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: numRuns * Number(process.env.RUNS ?? 1),
});

/** Text made of these pieces, in any order. */
export const textOf = (pieces, maxLength = 40) =>
  fc.string({ unit: fc.constantFrom(...pieces), maxLength, size: 'max' });

const ODD_VALUES = [
  '',
  '\0',
  '\ud800',
  '__proto__',
  'toString',
  1e300,
  9e15,
  0.5,
  -1,
  { toString: 1, valueOf: 1 },
  '+275760-09-13',
];

/** Copies of `records` in which some fields, at any depth, have other values. */
export function spoiled(records, { minLength, maxLength }) {
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(...ODD_VALUES));
  return fc.array(fc.tuple(fc.nat(), value), { minLength, maxLength, size: 'max' }).map((changes) => {
    const copy = structuredClone(records);
    const fields = copy.flatMap(fieldsIn);
    for (const [at, other] of changes) {
      const [owner, key] = fields[at % fields.length];
      owner[key] = other;
    }
    return copy;
  });
}

function fieldsIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...fieldsIn(value[key])]);
}
