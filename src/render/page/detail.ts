import type { PageEdit, PageVerdict, TextIndex } from './data.ts';
import { element, withCode } from './dom.ts';
import { report, textAt } from './report.ts';
import { count } from './shares.ts';

/** How many rows of an edit are shown on each side of the line. */
const REACH = 20;
const ROW_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed' };

/** Who made a line, what they were asked, and the edit that did it. */
export function detail(verdict: PageVerdict, number: number, text: string): HTMLElement[] {
  const edit = verdict.edit === null ? undefined : report.edits[verdict.edit];
  const facts = verdict.facts.flatMap(([label, value]) => [element('dt', label), element('dd', textAt(value))]);
  return [
    element('h2', `Line ${number} · ${verdict.when}`),
    element('p.verdict', [element(`span.swatch.fill.${verdict.shade}`), textAt(verdict.sentence)], { role: 'status' }),
    element('p.grounds', withCode(textAt(verdict.grounds))),
    ...passage('Prompt', 'blockquote', verdict.prompt),
    ...passage('The subagent’s task', 'blockquote', edit?.task),
    ...passage('Command', 'pre', edit?.command),
    ...(edit?.hunks.length ? [element('h2', 'The edit'), diff(edit, text)] : []),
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

/** The part of an edit around the row that added `text`. */
function diff({ hunks }: PageEdit, text: string): HTMLElement {
  const rows = hunks.flatMap((hunk, index) => (index ? ['⋯', ...hunk] : hunk));
  const adding = [...rows.keys()].filter(
    (index) => rows[index]?.replace(/^\+\s*/, '+').trimEnd() === `+${text.trim()}`,
  );
  const start = Math.max(0, (adding[0] ?? 0) - REACH);
  const end = Math.min(rows.length, start + 2 * REACH + 1);
  const skipped = (amount: number): HTMLElement | null =>
    amount ? element('span.skipped', `⋯ ${count(amount, 'more line')}`) : null;
  const shown = rows.slice(start, end).map((row, index) => {
    // Where several rows have the line's text, nothing says which of them it is.
    const isLine = adding.length === 1 && adding[0] === start + index;
    return element(`span.${ROW_CLASSES[row.charAt(0)] ?? 'context'}${isLine ? '.here' : ''}`, row);
  });
  return element('pre.diff', [skipped(start), ...shown, skipped(rows.length - end)]);
}
