import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineInterner } from '../../src/diff/line-interner.ts';
import { splitLines } from '../../src/util/text.ts';

test('each version of a text has its own lines, whatever was split before', () => {
  const line = fc.oneof(fc.constantFrom('', '}', 'a\r', 'é'), fc.nat(99).map(String));
  const change = fc.tuple(fc.nat(120), fc.nat(20), fc.array(line, { maxLength: 5 }), fc.constantFrom('', '\n'));
  fc.assert(
    fc.property(fc.array(line, { minLength: 100, maxLength: 120 }), fc.array(change), (lines, changes) => {
      const interner = new LineInterner((text, exactId) => ({ text, exactId }));
      for (const [start, removed, added, ending] of changes) {
        lines.splice(start, removed, ...added);
        const text = lines.join('\n') + ending;
        expect(interner.lines(text)).toEqual(splitLines(text).map((one) => interner.line(one)));
      }
    }),
  );
});
