import type { Explanation } from '../engine/index.ts';
import type { ReasonKind } from '../model/reason.ts';
import { createExcerpter, focusOnLines } from '../reasons/quote.ts';
import { sum } from '../util/collections.ts';
import { truncate, wrap } from './text.ts';

/**
 * When not all texts fit, they get room in this order. The first and the last prompt are shown, and only the last text
 * of every other kind.
 */
const PRECEDENCE: (ReasonKind | 'message')[] = [
  'message',
  'plan',
  'document',
  'prompt',
  'summary',
  'feedback',
  'proposal',
  'task',
  'answer',
  'narration',
];
/** A long text is shown in at least this many rows or not at all, because fewer would explain nothing. */
const MIN_ROWS = 5;
const MIN_PROMPT_ROWS = 3;

/** Cuts an explanation's reasons and commit message down to `room` rows of `width` columns in all. */
export function fitWords(range: Explanation, room: number, width: number): Explanation {
  const { reasons, message } = range;
  const countRows = (text: string): number => sum(text.split('\n'), (row) => wrap(row, width).length);
  const cutLongWords = (text: string): string => text.replace(/\S+/g, (word) => truncate(word, width));
  const prompts = reasons.filter(({ kind }) => kind === 'prompt');
  const texts = PRECEDENCE.flatMap(
    (kind): (Explanation['reasons'][number] | { kind: 'message'; text: string; excerpt: string })[] => {
      if (kind === 'message') return message ? [{ kind, text: message, excerpt: message }] : [];
      if (kind === 'prompt') return prompts.filter((one) => one === prompts[0] || one === prompts.at(-1));
      return reasons.filter((one) => one.kind === kind).slice(-1);
    },
  ).map((source) => ({ source, wanted: countRows(source.excerpt), rows: 0 }));

  let left = room;
  for (const text of texts) {
    const least = Math.min(text.wanted, text.source.kind === 'prompt' ? MIN_PROMPT_ROWS : MIN_ROWS);
    if (least <= left) [text.rows, left] = [least, left - least];
  }
  const shown = texts.filter(({ rows }) => rows > 0);
  const excerptOf = createExcerpter(focusOnLines(range, range.lines), reasons, range.purpose);
  const excerpts = new Map<unknown, string>();
  // Rows that one text leaves unused go to the next.
  for (const [index, { source, wanted, rows }] of shown.entries()) {
    const wantingMore = shown.slice(index).filter((one) => one.wanted > one.rows).length;
    const allowed = wanted > rows ? Math.min(wanted, rows + Math.ceil(left / wantingMore)) : rows;
    let text = source.excerpt;
    for (
      let length = allowed * width;
      countRows(text) > allowed && length > width / 2;
      length = Math.floor(length * 0.93)
    )
      text = excerptOf(source, length);
    if (countRows(text) > allowed)
      text = `${text
        .split('\n')
        .flatMap((row) => wrap(row, width - 2))
        .slice(0, allowed)
        .join('\n')} …`;
    left -= countRows(text) - rows;
    excerpts.set(source.kind === 'message' ? 'message' : source, cutLongWords(text));
  }
  return {
    ...range,
    reasons: reasons.flatMap((one) => (excerpts.has(one) ? { ...one, excerpt: excerpts.get(one) as string } : [])),
    message: excerpts.get('message') ?? null,
  };
}
