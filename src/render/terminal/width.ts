/** Printable ASCII, the letters of Latin, Greek and Cyrillic, and the signs that cc-blame itself prints. */
const ONE_COLUMN_EACH =
  /^[\x20-\x7e\xa1-\xac\xae-\u02ff\u0370-\u0482\u048a-\u052f\u2010-\u2027\u2190-\u2193\u2212\u2500-\u259f]*$/;

export function takesOneColumnEach(text: string): boolean {
  return ONE_COLUMN_EACH.test(text);
}

/** How many columns uncoloured text takes. */
export function widthOf(text: string): number {
  if (takesOneColumnEach(text)) return text.length;
  // The library is loaded only here, because loading its Unicode tables costs as much as starting Node twice.
  return (require('string-width') as typeof import('string-width')).default(text);
}

/** Returns how many columns the widest of these texts takes. */
export function measureWidest(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0);
}
