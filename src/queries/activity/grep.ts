import type { Activity, TextMatch } from '../../store/activity.ts';
import { reasonsOfEvent } from '../../store/reasons.ts';
import type { Words } from '../reasons.ts';

const CHARS_BEFORE = 30;
const CHARS_AFTER = 200;

/**
 * Returns the event with excerpts of its text and its reasons that hold all `words`, ignoring case. An excerpt is taken
 * around the phrase `wanted` if that occurs.
 */
export function addMatches(
  { store, gate }: Words,
  event: Activity,
  wanted: string,
  words = [wanted],
): Activity & { matches: TextMatch[] } {
  const literal = (text: string): RegExp => new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
  const [phrase, patterns] = [literal(wanted), words.map(literal)];
  const own = gate.mayQuote(event.id) ? event.text : null;
  const reasons = reasonsOfEvent(store, event.id).filter(({ kind }) => gate.mayQuote(event.id, kind));
  const texts = [{ kind: event.kind, text: own ?? '' }, ...reasons];
  const matches = texts.flatMap(({ kind, text }): TextMatch[] => {
    const first = Math.min(...patterns.map((pattern) => text.search(pattern)));
    if (first < 0) return [];
    const at = Math.max(first, text.search(phrase));
    const start = at <= CHARS_BEFORE ? '' : '…';
    const before = [...text.slice(0, at)].slice(-CHARS_BEFORE).join('');
    const after = [...text.slice(at)];
    const length = wanted.length + CHARS_AFTER;
    const shown = `${start}${start ? before.replace(/^\S*\s/, '') : before}${after.slice(0, length).join('')}`;
    return [{ kind, text: after.length > length ? `${shown}…` : shown }];
  });
  return { ...event, text: own, matches };
}
