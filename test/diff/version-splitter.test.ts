import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeVersionSplitter } from '../../src/diff/version-splitter.ts';
import { splitLines } from '../../src/util/text.ts';
import { seeded } from '../support/fuzz.mjs';

function makeSplitter() {
  const known = new Map();
  const lookedUp = [];
  const split = makeVersionSplitter((text) => {
    lookedUp.push(text);
    return known.get(text) ?? known.set(text, { text, lastIndex: 0 }).get(text);
  });
  return { split: (text) => split(text).map((line) => line.text), lookedUp };
}

test('each version of a text has the lines that it has on its own', () => {
  const piece = fc.string({
    unit: fc.constantFrom('a', 'b', '}', '\n', '\n', '\r\n', 'é😀'),
    maxLength: 60,
    size: 'max',
  });
  const edit = fc.tuple(fc.nat(), fc.nat(12), piece);
  const staysRight = fc.property(piece, fc.array(edit), (first, edits) => {
    const { split } = makeSplitter();
    let text = first;
    for (const [place, removed, added] of [[0, 0, ''], ...edits]) {
      const start = place % (text.length + 1);
      text = text.slice(0, start) + added + text.slice(start + removed);
      expect(split(text)).toEqual(splitLines(text));
    }
  });
  fc.assert(staysRight, seeded(1000));
});

test('only the lines around a change are looked up again', () => {
  const { split, lookedUp } = makeSplitter();
  const text = Array.from({ length: 1000 }, (_, index) => `line ${index}\n`).join('');
  split(text);
  lookedUp.length = 0;
  split(text.replace('line 500\n', 'changed\n'));
  expect(lookedUp).toEqual(['line 0', 'changed', 'line 501']);
});
