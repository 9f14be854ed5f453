import { linesIn, type Part, type Party, type Tally } from '../../model/tally.ts';
import { groupBy } from '../../util/collections.ts';
import { percent } from '../numbers.ts';
import { partyName } from '../shares.ts';
import { element } from './dom.ts';

/** The order of the stripes, from Claude to people. Other agents stand before the bots. */
const ORDER = ['claude', 'mixed', 'unknown', 'bot', 'human'];

/** A party with its guesses apart, as addresses name it. An actor's is also the class that gives its colour. */
export function shadeOf({ party, isGuess }: Pick<Part, 'party' | 'isGuess'>): string {
  if (!isGuess) return party;
  return party === 'claude' ? 'guess' : `${party}-guess`;
}

export function colourOf({ actor, isGuess }: Part): string {
  return shadeOf({ party: actor, isGuess });
}

export function shadeName({ party, isGuess }: { party: Party; isGuess: boolean }): string {
  return party === 'mixed' ? 'Claude + a person' : partyName(party, 'title') + (isGuess ? '? (a guess)' : '');
}

/** One item for each shade that has lines. */
export function byShade(counts: Tally): Tally {
  return [...groupBy(counts, shadeOf).values()]
    .map((same) => ({ ...(same[0] as Part), lines: linesIn(same) }))
    .sort(
      (a, b) =>
        ORDER.indexOf(a.actor) - ORDER.indexOf(b.actor) ||
        a.party.localeCompare(b.party) ||
        Number(a.isGuess) - Number(b.isGuess),
    );
}

/** "Claude 56% · People 44%". */
export function describe(counts: Tally, total: number): string {
  return byShade(counts)
    .map((part) => `${shadeName(part)} ${percent(part.lines, total)}`)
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
