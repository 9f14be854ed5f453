import type { Party, Shade } from './data.ts';
import { element } from './dom.ts';
import { linkTo } from './place.ts';
import { report, verdictAt } from './report.ts';
import { grouped, percent, SHADE_NAMES, sharesOf } from './shares.ts';
import type { Item } from './tree.ts';

const HEADINGS: Record<Party['kind'], string> = { person: 'People', other: 'Others', session: 'Sessions' };

/** The legend, and everyone with lines in `item`. Each is a link that turns its filter on or off. */
export function filters(item: Item, who: string | null): HTMLElement[] {
  const link = (value: string, children: (HTMLElement | null)[]): HTMLElement =>
    element('li', [
      element('a.filter', children, {
        id: `filter-${value}`,
        href: linkTo({ who: who === value ? null : value }),
        'aria-current': String(who === value),
      }),
    ]);
  const legend = sharesOf(item.files, null).map(([shade, lines]) =>
    link(shade, [
      element(`span.swatch.fill.${shade}`),
      element('span.name', SHADE_NAMES[shade]),
      element('span.amount', percent(lines, item.lines)),
    ]),
  );
  const parties = partiesIn(item);
  const groups = Object.entries(HEADINGS).map(([kind, heading]) => {
    const links = parties
      .filter(({ party }) => party.kind === kind)
      .map(({ party, index, lines, isGuess }) =>
        link(String(index), [
          element('span.name', party.name + (isGuess ? '?' : '')),
          element('span.amount', grouped(lines)),
          party.about ? element('span.about', party.about, { title: party.about }) : null,
        ]),
      );
    return section(heading, links);
  });
  return [section('Written by', legend), ...groups].flat();
}

export function filterName(who: string): string {
  if (who === 'claude') return 'Claude, without guesses';
  return (Object.hasOwn(SHADE_NAMES, who) ? SHADE_NAMES[who as Shade] : report.parties[Number(who)]?.name) ?? 'nobody';
}

function partiesIn({ files }: Item): { party: Party; index: number; lines: number; isGuess: boolean }[] {
  const tallies = report.parties.map((party, index) => ({ party, index, lines: 0, isGuess: true }));
  for (const [lines, verdict] of files.flatMap(({ runs }) => runs)) {
    const { party, shade } = verdictAt(verdict);
    const tally = tallies[party];
    if (!tally) continue;
    tally.lines += lines;
    tally.isGuess &&= shade === 'guess';
  }
  return tallies.filter(({ lines }) => lines > 0).sort((a, b) => b.lines - a.lines);
}

function section(heading: string, links: HTMLElement[]): HTMLElement[] {
  return links.length ? [element('h2', heading), element('ul', links)] : [];
}
