import { percent, percents } from '../percent.ts';
import { type PageFile, SHADES, type Shade } from './data.ts';
import { element } from './dom.ts';
import { matches } from './place.ts';
import { verdictAt } from './report.ts';

export const SHADE_NAMES: Record<Shade, string> = {
  claude: 'Claude',
  guess: 'Claude? (a guess)',
  mixed: 'Claude + a person',
  unknown: 'Unknown',
  bot: 'Bots',
  'bot-guess': 'Bots? (a guess)',
  human: 'People',
};

/** Lines by shade, leaving out shades with none. */
export type Shares = [shade: Shade, lines: number][];

/** Counts only the lines that pass the filter `who`. */
export function sharesOf(files: PageFile[], who: string | null): Shares {
  const counts = new Map(SHADES.map((shade) => [shade, 0]));
  for (const { runs } of files) {
    for (const [lines, index] of runs) {
      const verdict = verdictAt(index);
      if (matches(who, verdict)) counts.set(verdict.shade, (counts.get(verdict.shade) ?? 0) + lines);
    }
  }
  return [...counts].filter(([, lines]) => lines > 0);
}

export function linesIn(shares: Shares): number {
  return shares.reduce((total, [, lines]) => total + lines, 0);
}

/** "Claude 56% · People 44%". */
export function describe(shares: Shares, total: number): string {
  return shares.map(([shade, lines]) => `${SHADE_NAMES[shade]} ${percent(lines, total)}`).join(' · ');
}

/** One stripe for each shade, as wide as its share of `total`. */
export function bar(shares: Shares, total: number): HTMLElement {
  const stripes = shares.map(([shade, lines]) => {
    const stripe = element(`span.fill.${shade}`);
    stripe.style.width = `${(100 * lines) / total}%`;
    return stripe;
  });
  return element('span.bar', stripes, { 'aria-hidden': 'true' });
}

/** "17% + 22%?". */
export function shareText(shares: Shares, total: number): string {
  return percents(...provenAndGuessed(shares), total);
}

/** "12 + 30?". */
export function amountText(shares: Shares): string {
  const [proven, guessed] = provenAndGuessed(shares);
  return [proven && grouped(proven), guessed && `${grouped(guessed)}?`].filter(Boolean).join(' + ');
}

export function isGuessed(shade: Shade): boolean {
  return shade === 'guess' || shade === 'bot-guess';
}

function provenAndGuessed(shares: Shares): [number, number] {
  const guessed = linesIn(shares.filter(([shade]) => isGuessed(shade)));
  return [linesIn(shares) - guessed, guessed];
}

const NUMBERS = new Intl.NumberFormat('en');

export function grouped(amount: number): string {
  return NUMBERS.format(amount);
}

export function count(amount: number, noun: string): string {
  return `${grouped(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}
