import { eastAsianWidth } from 'get-east-asian-width';

const ONE_COLUMN_EACH = /^[\x20-\x7e\xa1-\xac\xae-\u02ff\u2010-\u2027\u2190-\u2193\u2212\u2500-\u259f]*$/;
/** Characters that take no room, or join their neighbours. */
const JOINER = '[\\p{M}\\p{Cf}\\p{Cc}\\p{Regional_Indicator}\\p{Emoji_Modifier}\\u1100-\\u11ff\\u3164\\uff9e-\\uffa0]';

let joiner: RegExp | undefined;

/** How many columns uncoloured text takes. */
export function widthOf(text: string): number {
  if (ONE_COLUMN_EACH.test(text)) return text.length;
  joiner ??= new RegExp(JOINER, 'u');
  // Loading its Unicode tables costs as much as starting Node twice.
  if (joiner.test(text)) return (require('string-width') as typeof import('string-width')).default(text);
  let width = 0;
  for (const character of text) width += eastAsianWidth(character.codePointAt(0) as number);
  return width;
}
