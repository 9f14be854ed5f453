import { sum } from '../../util/collections.ts';

/** Printable ASCII, the letters of Latin, Greek and Cyrillic, and the signs that cc-blame itself prints. */
const NARROW = String.raw`\x20-\x7e\xa1-\xac\xae-\u02ff\u0370-\u0482\u048a-\u052f\u2010-\u2027\u2190-\u2193\u2212\u2500-\u259f`;
/** Other common characters that no neighbour joins or changes: symbols, Chinese, Japanese, Korean syllables and emoji. */
const UNJOINED = String.raw`\u2190-\u2bff\u3000-\u3029\u3041-\u3096\u309b-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff5e\u{1f300}-\u{1f3fa}\u{1f400}-\u{1faff}`;
const ONE_COLUMN_EACH = new RegExp(`^[${NARROW}]*$`);
const SEPARATE_CHARACTERS = new RegExp(`^[${NARROW}${UNJOINED}]*$`, 'u');

export function takesOneColumnEach(text: string): boolean {
  return ONE_COLUMN_EACH.test(text);
}

/** How many columns uncoloured text takes. */
export function widthOf(text: string): number {
  if (takesOneColumnEach(text)) return text.length;
  const visible = text.replace(/[\t\n\r]/g, '');
  if (takesOneColumnEach(visible)) return visible.length;
  if (SEPARATE_CHARACTERS.test(visible)) {
    const { eastAsianWidth } = require('get-east-asian-width') as typeof import('get-east-asian-width');
    return sum([...visible], (character) => eastAsianWidth(character.codePointAt(0) as number));
  }
  // This library is loaded only here, because loading its Unicode tables costs as much as starting Node twice.
  return (require('string-width') as typeof import('string-width')).default(text);
}

/** Returns how many columns the widest of these texts takes. */
export function measureWidest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
}
