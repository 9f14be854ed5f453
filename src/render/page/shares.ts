import { linesIn, type Part, type Tally } from '../../model/tally.ts';
import { groupBy } from '../../util/collections.ts';
import { percent } from '../../util/numbers.ts';
import { compareParts, computePercentages, nameShare, titleShare } from '../shares.ts';
import { element } from './dom.ts';

/** Returns a share's shade, which is its name in URLs. An actor's shade is also the CSS class that gives its colour. */
export function shadeOf({ party, isGuess, isUnrecorded }: Part): string {
  if (isUnrecorded) return 'unrecorded';
  if (!isGuess) return party;
  return party === 'claude' ? 'guess' : `${party}-guess`;
}

export function colourOf(part: Part): string {
  return shadeOf({ ...part, party: part.actor });
}

/** Sums the counts into one item for each shade that has lines. */
export function groupByShade(counts: Tally): Tally {
  return [...groupBy(counts, shadeOf).values()]
    .map((same) => ({ ...(same[0] as Part), lines: linesIn(same) }))
    .sort(compareParts);
}

/** Formats `some` as a percentage of `all`. A whole share gets the same rounded figure as in the headline. */
export function spellShare(some: Tally, all: Tally): string {
  const [part, other] = groupByShade(some);
  if (!part) return '';
  const isWhole = !other && part.lines === linesIn(all, (one) => shadeOf(one) === shadeOf(part));
  return (isWhole && computePercentages(all).get(nameShare(part))) || percent(linesIn(some), linesIn(all));
}

/** Returns a text such as "Claude 56% · People 44%". */
export function describeShades(some: Tally, all: Tally): string {
  return groupByShade(some)
    .map((part) => `${titleShare(part)} ${spellShare([part], all)}`)
    .join(' · ');
}

/** Renders one stripe for each shade, as wide as its share of `total`. */
export function renderBar(counts: Tally, total: number): HTMLElement {
  const stripes = groupByShade(counts).map((part) => {
    const stripe = element(`span.fill.${colourOf(part)}`);
    stripe.style.width = `${(100 * part.lines) / total}%`;
    return stripe;
  });
  return element('span.bar', stripes, { 'aria-hidden': 'true' });
}
