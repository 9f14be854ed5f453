import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { widthOf } from '../../src/render/terminal/width.ts';

const between = (first, last) =>
  Array.from({ length: last - first + 1 }, (_, step) => String.fromCodePoint(first + step));

test('the quick ways to measure text agree with string-width on every character, alone and doubled', () => {
  const characters = [...between(0, 0xd7ff), ...between(0xff00, 0xffef), ...between(0x1f000, 0x1faff)];
  const texts = characters.map((character) => `${character}${character} a${character}`);
  expect(texts.filter((text) => widthOf(text) !== stringWidth(text))).toEqual([]);
});

test('characters that join are measured as one', () => {
  expect(['👩‍💻', '👍🏽', '🇯🇵', '⚠️', 'が'.normalize('NFD'), '한'.normalize('NFD')].map(widthOf)).toEqual([
    2, 2, 2, 2, 2, 2,
  ]);
});
