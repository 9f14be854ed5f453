import type { EditPlace, PageVerdict, TextIndex } from './data.ts';
import { diff } from './diff.ts';
import { element, withCode } from './dom.ts';
import { report, textAt } from './report.ts';

/** Who made a line and what for, the words that led there, the edit, and last what the verdict rests on. */
export function detail(verdict: PageVerdict, number: number, place: EditPlace | null): HTMLElement[] {
  const edit = verdict.edit === null ? undefined : report.edits[verdict.edit];
  const facts = verdict.facts.flatMap(([label, value]) => [element('dt', label), element('dd', textAt(value))]);
  return [
    element('h2', `Line ${number} · ${verdict.when}`),
    element('p.verdict', [element(`span.swatch.fill.${verdict.shade}`), textAt(verdict.sentence)], { role: 'status' }),
    ...passage('What for', 'p.purpose', verdict.purpose),
    ...verdict.exchange.flatMap(([speaker, words]) => passage(speaker, 'blockquote', words)),
    ...passage('Command', 'pre', edit?.command),
    ...(edit?.hunks.length ? [element('h2', 'The edit'), diff(edit, place)] : []),
    element('h2', 'Evidence'),
    element('p.grounds', withCode(textAt(verdict.grounds))),
    element('dl', facts),
  ];
}

export function hints(): HTMLElement[] {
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

function passage(heading: string, tag: string, text: TextIndex | null = null): HTMLElement[] {
  return text === null ? [] : [element('h2', heading), element(tag, textAt(text))];
}
