import { sum, unique } from '../util/collections.ts';
import { memoizeByText } from './memoize.ts';

/**
 * Maps each term of the code that was asked about to a weight. The weight says how strongly a mention of the term shows
 * that a text is about that code.
 */
export type Focus = ReadonlyMap<string, number>;

// Patterns with classes of Unicode characters are slow to make, so none is made as the program starts.
const namePattern = (): RegExp => /[\p{L}\p{N}]+(?:[_-]+[\p{L}\p{N}]+)*/gu;
const boundaryPattern = (): RegExp => /[_-]+|(?<=\p{Ll})(?=\p{Lu})/u;
/** These scripts put no spaces between words, so each pair of neighbouring characters stands in for a word. */
const unspacedPattern = (): RegExp => /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2,}/gu;
const MAY_BE_UNSPACED = /[\u0e00-\u0e7f\u2e80-\udfff]/;
/** In most languages, the words that carry no subject are shorter than this. */
const MIN_WORD_CHARS = 5;
const MIN_PART_CHARS = 3;
const MAX_PICK_CHARS = 60;
/** An item that the user picked outweighs any name. */
const PICK_WEIGHT = 100;
/** A text clearly fits the code better than another when it scores this many times as much. */
export const CLEAR_LEAD = 1.5;
/** From this score on, a passage is about the code in focus: it shares a compound name or several words with it. */
export const MIN_SCORE = 3;
const MAX_CODE_CHARS = 4000;

/** Extracts the names and words of a text in lower case, together with the parts of each compound name. */
export function extractTerms(text: string): Set<string> {
  const terms = new Set<string>();
  for (const name of extractNames(text)) {
    terms.add(name.toLowerCase());
    if (boundaryPattern().test(name)) for (const part of name.split(boundaryPattern())) terms.add(part.toLowerCase());
  }
  for (const pair of extractCharacterPairs(text)) terms.add(pair);
  return terms;
}

/** Extracts the words of a text that are long enough to name a subject. */
export function extractLongWords(text: string): string[] {
  const words = extractNames(text).filter((word) => word.length >= MIN_WORD_CHARS);
  const pairs = extractCharacterPairs(text).filter((_, index) => index % 3 === 2);
  return unique([...words.map((word) => word.toLowerCase()), ...pairs]);
}

/**
 * Weighs the terms of some code. `changed` is the text that an edit added or removed, `lines` is the part that was
 * asked about, and `near` is what surrounds that part.
 */
export function focusOn(path: string, changed: string, lines = '', near = '', limit = MAX_CODE_CHARS): Focus {
  const focus = new Map<string, number>();
  const raise = (term: string, weight: number): void => {
    if (weight > (focus.get(term) ?? 0)) focus.set(term, weight);
  };
  const add = (code: string, weight: number): void => {
    for (const pair of extractCharacterPairs(code)) raise(pair, weight / 2);
    for (const name of extractNames(code)) for (const { term, share } of weighName(name)) raise(term, share * weight);
  };
  add(changed.slice(0, limit), 1);
  add(near.slice(0, limit), 2);
  add(lines.slice(0, limit), 4);
  add(path.replace(/^.*\//s, '').replace(/(?<=.)\.\w+$/, ''), 2);
  return focus;
}

/** Lists the terms of a name in code, each with its share of the code's weight. */
const weighName = memoizeByText((name): { term: string; share: number }[] => {
  const parts = name.split(boundaryPattern());
  if (parts.length === 1) return name.length >= MIN_WORD_CHARS ? [{ term: name.toLowerCase(), share: 1 }] : [];
  const long = parts.filter(({ length }) => length >= MIN_PART_CHARS);
  // A compound name weighs more, because nobody writes one by chance.
  return [{ term: name.toLowerCase(), share: 3 }, ...long.map((part) => ({ term: part.toLowerCase(), share: 0.5 }))];
});

/** Adds to the focus the numbered items that a reply such as "2 and 3" picks, whatever they say about the code. */
export function addPickedItems(focus: Focus, reply: string): Focus {
  const picks =
    reply.length <= MAX_PICK_CHARS ? (reply.match(/(?<![\p{L}\p{N}.])\d(?![\p{L}\p{N}]|\.\d)/gu) ?? []) : [];
  if (picks.length === 0) return focus;
  return new Map([...focus, ...picks.map((digit) => [termOfItem(digit), PICK_WEIGHT] as const)]);
}

export function termOfItem(digit: string): string {
  return `#${digit}`;
}

const listTerms = memoizeByText((text) => [...extractTerms(text)]);

/** Scores how much a text is about the code in focus. The score is 0 when they share no term. */
export function scoreRelevance(text: string, focus: Focus): number {
  return sum(listTerms(text), (term) => focus.get(term) ?? 0);
}

function extractNames(text: string): string[] {
  return (MAY_BE_UNSPACED.test(text) ? text.replace(unspacedPattern(), ' ') : text).match(namePattern()) ?? [];
}

function extractCharacterPairs(text: string): string[] {
  if (!MAY_BE_UNSPACED.test(text)) return [];
  return (text.match(unspacedPattern()) ?? []).flatMap((run) =>
    Array.from(run.slice(1), (_, at) => run.slice(at, at + 2)),
  );
}
