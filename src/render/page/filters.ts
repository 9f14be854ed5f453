import { entry } from '../../util/collections.ts';
import type { Party, Shade } from './data.ts';
import { element } from './dom.ts';
import { filterLink } from './place.ts';
import { report, verdictAt } from './report.ts';
import { amountText, isGuessed, linesIn, SHADE_NAMES, type Shares, sharesOf, shareText } from './shares.ts';
import type { Item } from './tree.ts';

const HEADINGS: Record<Party['kind'], string> = { person: 'People', other: 'Others', session: 'Sessions' };

/** The legend, and everyone with lines in `item`. Each is a link that turns its filter on or off. */
export function filters(item: Item, who: string | null): HTMLElement[] {
  const link = (value: string, children: (HTMLElement | null)[]): HTMLElement =>
    element('li', [
      element('a.filter', children, {
        id: `filter-${value}`,
        ...filterLink(who === value ? null : value),
        'aria-current': String(who === value),
      }),
    ]);
  const legend = sharesOf(item.counted, null).map(([shade, lines]) =>
    link(shade, [
      element(`span.swatch.fill.${shade}`),
      element('span.name', SHADE_NAMES[shade]),
      element('span.amount', shareText([[shade, lines]], item.lines)),
    ]),
  );
  const parties = partiesIn(item);
  const groups = Object.entries(HEADINGS).map(([kind, heading]) => {
    const links = parties
      .filter(([party]) => party.kind === kind)
      .map(([party, shares]) =>
        link(party.id, [
          element('span.name', nameOf(party, shares)),
          element('span.amount', amountText(shares)),
          party.about ? element('span.about', party.about, { title: party.about }) : null,
        ]),
      );
    return section(heading, links);
  });
  return [section('Written by', legend), ...groups].flat();
}

export function isFilter(who: string): boolean {
  return Object.hasOwn(SHADE_NAMES, who) || report.parties.some(({ id }) => id === who);
}

/** "Claude a7ba2a9c: 12 + 30? lines", and a way to clear the filter. */
export function chip(item: Item, who: string): HTMLElement {
  const shares = sharesOf(item.files, who);
  const party = report.parties.find(({ id }) => id === who);
  const shade = who === 'claude' ? 'Claude, without guesses' : SHADE_NAMES[who as Shade];
  const text = `${party ? nameOf(party, shares) : shade}: ${amountText(shares) || 0} line${linesIn(shares) === 1 ? '' : 's'}`;
  return element('a.chip', `${text} ✕`, { ...filterLink(null), title: 'Clear the filter' });
}

function nameOf({ name }: Party, shares: Shares): string {
  return shares.length > 0 && shares.every(([shade]) => isGuessed(shade)) ? `${name}?` : name;
}

function partiesIn({ files }: Item): [Party, Shares][] {
  const parties = new Map<Party, Shares>();
  for (const [lines, verdict] of files.flatMap(({ runs }) => runs)) {
    const { party, shade } = verdictAt(verdict);
    entry(parties, report.parties[party] as Party, () => []).push([shade, lines]);
  }
  return [...parties].sort(([, a], [, b]) => linesIn(b) - linesIn(a));
}

function section(heading: string, links: HTMLElement[]): HTMLElement[] {
  return links.length ? [element('h2', heading), element('ul', links)] : [];
}
