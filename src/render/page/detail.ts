import { findWholeLine, quoteStory } from '../../reasons/quote.ts';
import { unique } from '../../util/collections.ts';
import { labelOf, listExchangeRows } from '../exchange.ts';
import type { EditPlace, PageVerdict } from './data.ts';
import { renderDiff } from './diff.ts';
import { element, withCode } from './dom.ts';
import { colourOf } from './shares.ts';

const TAGS: Record<string, string> = { For: 'p.purpose', Commit: 'p.commit' };

/** Renders who wrote a line and what for, the words that led to it, the edit, and what the verdict rests on. */
export function renderDetail(
  verdict: PageVerdict,
  number: number,
  text: string,
  place: EditPlace | null,
): HTMLElement[] {
  const line = { text, editRow: place && { hunk: place[0], row: place[1] } };
  const rows = listExchangeRows({ ...verdict, ...quoteStory(verdict, [line]) });
  const whole = findWholeLine(verdict, line);
  const hunks = verdict.hunks.map((hunk, index) => (whole && index === place?.[0] ? whole : hunk));
  const facts = verdict.facts.flatMap(([label, value]) => [element('dt', label), element('dd', value)]);
  return [
    element('h2', `Line ${number} · ${verdict.when}`),
    element('p.verdict', [element(`span.swatch.fill.${colourOf(verdict)}`), verdict.sentence], { role: 'status' }),
    ...rows.flatMap(([label, words]) => renderPassage(label, TAGS[label] ?? 'blockquote', words)),
    ...renderFullTexts(verdict),
    ...renderPassage('Command', 'pre', verdict.command),
    ...(hunks.length ? [element('h2', 'The edit'), renderDiff(hunks, whole && place ? [place[0], 1] : place)] : []),
    element('h2', 'Evidence'),
    element('p.grounds', withCode(verdict.grounds)),
    element('dl', facts),
  ];
}

/**
 * Renders a collapsed section with the whole texts that the excerpts were picked from, so that the page holds no words
 * that it cannot show.
 */
function renderFullTexts({ conversation: { turns, plan, earlier }, agent, message }: PageVerdict): HTMLElement[] {
  const reasons = unique([...earlier, plan ?? [], ...turns].flat()).sort((a, b) => a.time - b.time);
  const whole = reasons.flatMap(({ kind, text }) => renderPassage(labelOf(kind, agent), 'pre', text));
  const fold = element('details', element('summary', 'All that was said'));
  fold.addEventListener('toggle', () => fold.append(...whole, ...renderPassage('Commit', 'pre', message)), {
    once: true,
  });
  return reasons.length || message ? [fold] : [];
}

export function renderHints(): HTMLElement[] {
  const keys = (names: string[], meaning: string): HTMLElement[] => [
    element(
      'dt',
      names.map((name) => element('kbd', name)),
    ),
    element('dd', meaning),
  ];
  return [
    element('p.verdict', 'Select a line to see who wrote it, and why.'),
    element('dl', [...keys(['↑', '↓'], 'Previous or next line'), ...keys(['p', 'n'], 'Previous or next author')]),
  ];
}

function renderPassage(heading: string, tag: string, text: string | null): HTMLElement[] {
  return text ? [element('h2', heading), element(tag, text)] : [];
}
