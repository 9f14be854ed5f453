import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matchSequences, UNMATCHED } from '../../src/diff/patience.ts';
import { seeded } from '../support/fuzz.mjs';

const line = fc.oneof(
  fc.constantFrom('', '}', '  return;'),
  fc.nat(300).map((number) => `const value${number} = 1;`),
);
const someLines = (maxLength) => fc.array(line, { maxLength, size: 'max' });
const splices = fc.array(fc.tuple(fc.nat(), fc.nat(5), someLines(5)), { maxLength: 6 });

function changed(lines, changes) {
  return changes.reduce((text, [at, count, added]) => text.toSpliced(at % (text.length + 1), count, ...added), lines);
}

test('matches join equal lines in order, and miss no line that is unique', () => {
  const property = fc.property(someLines(200), splices, (lines, changes) => {
    const before = lines.map((text, index) => (text.startsWith('const') ? `${text} // ${index}` : text));
    const after = changed(before, changes);
    const matches = [...matchSequences(before, after)];
    const found = matches.filter((match) => match !== UNMATCHED);
    expect(found.map((match) => before[match])).toEqual(after.filter((_, index) => matches[index] !== UNMATCHED));
    expect(found).toEqual([...new Set(found)].sort((a, b) => a - b));
    expect(after.filter((text, index) => text.includes('//') && matches[index] === UNMATCHED)).toEqual([]);
  });
  fc.assert(property, seeded(200));
});
