import type { Reason } from '../../model/reason.ts';
import { quoteStory } from '../../reasons/quote.ts';
import { exchangeRows, labelOf } from '../exchange.ts';
import type { EditPlace, PageData, PageVerdict } from './data.ts';
import { diff } from './diff.ts';
import { element, withCode } from './dom.ts';
import { report, textAt } from './report.ts';
import { colourOf } from './shares.ts';

const TAGS: Record<string, string> = { For: 'p.purpose', Commit: 'p.commit' };

/** Who made a line and what for, the words that led there, the edit, and last what the verdict rests on. */
export function detail(verdict: PageVerdict, number: number, text: string, place: EditPlace | null): HTMLElement[] {
  const { agent, texts } = verdict;
  const edit = verdict.edit === null ? undefined : report.edits[verdict.edit];
  const { turns, plan, earlier } = verdict.conversation;
  const conversation = {
    turns: turns.map((turn) => turn.map(reasonAt)),
    plan: plan === null ? null : reasonAt(plan),
    earlier: earlier.map(reasonAt),
  };
  const story = { conversation, editPath: edit?.name ?? '', hunks: edit?.hunks ?? [], message: textAt(texts.message) };
  const rows = exchangeRows({
    ...quoteStory(story, [{ text, editRow: place && { hunk: place[0], row: place[1] } }]),
    agent,
    purpose: textAt(texts.purpose),
    task: textAt(texts.task),
    subject: textAt(texts.subject),
    commit: textAt(texts.commit),
  });
  const facts = verdict.facts.flatMap(([label, value]) => [element('dt', label), element('dd', textAt(value))]);
  return [
    element('h2', `Line ${number} · ${verdict.when}`),
    element('p.verdict', [element(`span.swatch.fill.${colourOf(verdict)}`), textAt(texts.sentence)], {
      role: 'status',
    }),
    ...rows.flatMap(([label, words]) => passage(label, TAGS[label] ?? 'blockquote', words)),
    ...allWords(verdict, story.message),
    ...passage('Command', 'pre', edit ? textAt(edit.command) : ''),
    ...(edit?.hunks.length ? [element('h2', 'The edit'), diff(edit, place)] : []),
    element('h2', 'Evidence'),
    element('p.grounds', withCode(textAt(texts.grounds))),
    element('dl', facts),
  ];
}

/** A fold with the whole texts that the excerpts were picked from, so that the page holds no words that it cannot show. */
function allWords({ conversation: { turns, plan, earlier }, agent }: PageVerdict, message: string): HTMLElement[] {
  const reasons = [...new Set([...earlier, plan ?? [], ...turns].flat())].map(reasonAt).sort((a, b) => a.time - b.time);
  const whole = reasons.flatMap(({ kind, text }) => passage(labelOf(kind, agent), 'pre', text));
  const fold = element('details', element('summary', 'All that was said'));
  fold.addEventListener('toggle', () => fold.append(...whole, ...passage('Commit', 'pre', message)), { once: true });
  return reasons.length || message ? [fold] : [];
}

function reasonAt(index: number): Reason {
  const reason = report.reasons[index] as PageData['reasons'][number];
  return { ...reason, text: textAt(reason.text) };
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

function passage(heading: string, tag: string, text: string): HTMLElement[] {
  return text ? [element('h2', heading), element(tag, text)] : [];
}
