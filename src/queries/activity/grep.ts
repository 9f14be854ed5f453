import type { Activity, TextMatch } from '../../store/activity.ts';
import { reasonsOfEvent } from '../../store/reasons.ts';
import type { Words } from '../reasons.ts';

const CHARS_BEFORE = 30;
const CHARS_AFTER = 200;

/**
 * Makes a function that returns an event with excerpts of its text and its reasons that hold all `words`, ignoring case.
 * An excerpt is taken around the phrase `wanted` if that occurs.
 */
export function makeMatchAdder(
  { store, gate }: Words,
  wanted: string,
  words = [wanted],
): (event: Activity) => Activity & { matches: TextMatch[] } {
  const literal = (text: string): RegExp => new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
  const [phrase, patterns] = [literal(wanted), words.map(literal)];
  return (event) => {
    const own = gate.mayQuote(event.id) ? event.text : null;
    const reasons = reasonsOfEvent(store, event.id).filter(({ kind }) => gate.mayQuote(event.id, kind));
    const matches = [{ kind: event.kind, text: own ?? '' }, ...reasons].flatMap(({ kind, text }): TextMatch[] => {
      const first = Math.min(...patterns.map((pattern) => text.search(pattern)));
      const length = wanted.length + CHARS_AFTER;
      return first < 0 ? [] : [{ kind, text: excerptAround(text, Math.max(first, text.search(phrase)), length) }];
    });
    return { ...event, text: own, matches };
  };
}

/** Returns `length` characters from an index on, after a few of those before it. */
function excerptAround(text: string, at: number, length: number): string {
  // A character takes at most two code units, so the rest of a long text need not be split into characters.
  const before = [...text.slice(Math.max(0, at - 2 * CHARS_BEFORE), at)].slice(-CHARS_BEFORE).join('');
  const after = [...text.slice(at, at + 2 * length + 1)];
  const opening = at <= CHARS_BEFORE ? before : `…${before.replace(/^\S*\s/, '')}`;
  return `${opening}${after.slice(0, length).join('')}${after.length > length ? '…' : ''}`;
}
