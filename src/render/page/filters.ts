import { linesIn, type Party, type Tally } from '../../model/tally.ts';
import { groupBy } from '../../util/collections.ts';
import { count, grouped } from '../../util/numbers.ts';
import { describeAmount, titleShare } from '../shares.ts';
import type { Author } from './data.ts';
import { element } from './dom.ts';
import { authors, filterLink, passesFilter } from './place.ts';
import { colourOf, groupByShade, shadeOf, spellShare } from './shares.ts';
import type { Item } from './tree.ts';

const HEADINGS: Record<Author['kind'], string> = { person: 'People', other: 'Others', session: 'Sessions' };

/** Renders the legend, and everyone with lines in `item`. Each entry is a link that turns its filter on or off. */
export function renderFilters(item: Item, who: string | null): HTMLElement[] {
  const link = (value: string, children: (HTMLElement | null)[]): HTMLElement =>
    element('li', [
      element('a.filter', children, {
        id: `filter-${value}`,
        ...filterLink(who === value ? null : value),
        'aria-current': String(who === value),
      }),
    ]);
  const legend = groupByShade(item.counts).map((part) =>
    link(shadeOf(part), [
      element(`span.swatch.fill.${colourOf(part)}`),
      element('span.name', titleShare(part)),
      element('span.amount', spellShare([part], item.counts)),
    ]),
  );
  const byAuthor = [...groupBy(item.counts, ({ author }) => author)].sort(([, a], [, b]) => linesIn(b) - linesIn(a));
  const groups = Object.entries(HEADINGS).map(([kind, heading]) => {
    const links = byAuthor
      .filter(([author]) => author.kind === kind)
      .map(([author, counts]) =>
        link(author.id, [
          element('span.name', nameOf(author, counts)),
          element('span.amount', spellAmount(counts)),
          author.about ? element('span.about', author.about, { title: author.about }) : null,
        ]),
      );
    return renderSection(heading, links);
  });
  return [renderSection('Written by', legend), ...groups].flat();
}

/** Renders the active filter, as in "Claude a7ba2a9c: 12 lines, and probably 30 more", as a link that clears it. */
export function renderFilterChip(item: Item, who: string): HTMLElement {
  const counts = item.counts.filter((verdict) => passesFilter(who, verdict));
  const author = authors.find(({ id }) => id === who);
  const party = who.replace(/^guess$/, 'claude').replace(/-guess$/, '') as Party;
  const shade = titleShare({ party, isGuess: party !== who, isUnrecorded: who === 'unrecorded' });
  const amount = isPartlyGuessed(counts) ? describeAmount(counts) : count(linesIn(counts), 'line');
  const text = `${author ? nameOf(author, counts) : shade}: ${amount}`;
  return element('a.chip', `${text} ✕`, { ...filterLink(null), title: 'Clear the filter' });
}

/** Returns "12", or "12 + probably 30". When all lines are guesses, the name beside the amount says so. */
function spellAmount(counts: Tally): string {
  const [all, guessed] = [linesIn(counts), linesIn(counts, ({ isGuess }) => isGuess)];
  return isPartlyGuessed(counts) ? `${grouped(all - guessed)} + probably ${grouped(guessed)}` : grouped(all);
}

function isPartlyGuessed(counts: Tally): boolean {
  return counts.some(({ isGuess }) => isGuess) && counts.some(({ isGuess }) => !isGuess);
}

function nameOf({ name }: Author, counts: Tally): string {
  return counts.length > 0 && counts.every(({ isGuess }) => isGuess) ? `Probably ${name}` : name;
}

function renderSection(heading: string, links: HTMLElement[]): HTMLElement[] {
  return links.length ? [element('h2', heading), element('ul', links)] : [];
}
