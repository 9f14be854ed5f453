import { linesIn, type Part, type Tally } from '../../model/tally.ts';
import { groupBy } from '../../util/collections.ts';
import { percent } from '../numbers.ts';
import { compareParts, computePercentages, nameShare, titleShare } from '../shares.ts';
import { element } from './dom.ts';

/** A share as addresses name it. An actor's is also the class that gives its colour. */
export function shadeOf({ party, isGuess, isUnrecorded }: Part): string {
  if (isUnrecorded) return 'unrecorded';
  if (!isGuess) return party;
  return party === 'claude' ? 'guess' : `${party}-guess`;
}

export function colourOf(part: Part): string {
  return shadeOf({ ...part, party: part.actor });
}

/** One item for each shade that has lines. */
export function byShade(counts: Tally): Tally {
  return [...groupBy(counts, shadeOf).values()]
    .map((same) => ({ ...(same[0] as Part), lines: linesIn(same) }))
    .sort(compareParts);
}

/** How much of `all` the lines of `some` are. A whole share has the figure that it has in the headline. */
export function spellShare(some: Tally, all: Tally): string {
  const [part, other] = byShade(some);
  if (!part) return '';
  const isWhole = !other && part.lines === linesIn(all, (one) => shadeOf(one) === shadeOf(part));
  return (isWhole && computePercentages(all).get(nameShare(part))) || percent(linesIn(some), linesIn(all));
}

/** "Claude 56% · People 44%". */
export function describe(some: Tally, all: Tally): string {
  return byShade(some)
    .map((part) => `${titleShare(part)} ${spellShare([part], all)}`)
    .join(' · ');
}

/** One stripe for each shade, as wide as its share of `total`. */
export function bar(counts: Tally, total: number): HTMLElement {
  const stripes = byShade(counts).map((part) => {
    const stripe = element(`span.fill.${colourOf(part)}`);
    stripe.style.width = `${(100 * part.lines) / total}%`;
    return stripe;
  });
  return element('span.bar', stripes, { 'aria-hidden': 'true' });
}
