import { rememberByText } from './remember.ts';

/** The terms of some code, each with how much a mention of it shows that a text is about that code. */
export type Focus = ReadonlyMap<string, number>;

const NAME = /[\p{L}\p{N}]+(?:[_-]+[\p{L}\p{N}]+)*/gu;
const JOINT = /[_-]+|(?<=\p{Ll})(?=\p{Lu})/u;
/** Scripts that put no spaces between words. Each pair of neighbours stands in for a word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]{2,}/gu;
const MAY_BE_UNSPACED = /[\u0e00-\u0e7f\u2e80-\udfff]/;
/** In most languages, the words that carry no subject are shorter. */
const MIN_WORD_CHARS = 5;
const MIN_PART_CHARS = 3;
const MAX_PICK_CHARS = 60;
/** An item that the user picked outweighs any name. */
const PICK_WEIGHT = 100;
/** How many times better than another a text has to fit the code, for that to be no chance. */
export const CLEAR_LEAD = 1.5;
/** From this score on, a passage is about the code in focus: it has a compound name of it, or several words. */
export const MIN_SCORE = 3;
const MAX_CODE_CHARS = 4000;

/** The lower-case names and words in a text, with the parts of each compound name. */
export function termsOf(text: string): Set<string> {
  const terms = new Set<string>();
  for (const name of namesOf(text)) {
    terms.add(name.toLowerCase());
    if (JOINT.test(name)) for (const part of name.split(JOINT)) terms.add(part.toLowerCase());
  }
  for (const pair of pairsOf(text)) terms.add(pair);
  return terms;
}

/** The words of a text that are long enough to name a subject. */
export function longWordsOf(text: string): string[] {
  const words = namesOf(text).filter((word) => word.length >= MIN_WORD_CHARS);
  const pairs = pairsOf(text).filter((_, index) => index % 3 === 2);
  return [...new Set([...words.map((word) => word.toLowerCase()), ...pairs])];
}

/** `changed` is the text that an edit added or removed, `lines` the part that was asked about, and `near` what surrounds it. */
export function focusOn(path: string, changed: string, lines = '', near = '', limit = MAX_CODE_CHARS): Focus {
  const focus = new Map<string, number>();
  const raise = (term: string, weight: number): void => {
    if (weight > (focus.get(term) ?? 0)) focus.set(term, weight);
  };
  const add = (code: string, weight: number): void => {
    for (const pair of pairsOf(code)) raise(pair, weight / 2);
    for (const name of new Set(namesOf(code))) {
      const parts = name.split(JOINT);
      if (parts.length === 1) {
        if (name.length >= MIN_WORD_CHARS) raise(name.toLowerCase(), weight);
        continue;
      }
      // Nobody writes a compound name by chance.
      raise(name.toLowerCase(), 3 * weight);
      for (const part of parts) if (part.length >= MIN_PART_CHARS) raise(part.toLowerCase(), weight / 2);
    }
  };
  add(changed.slice(0, limit), 1);
  add(near.slice(0, limit), 2);
  add(lines.slice(0, limit), 4);
  add(path.replace(/^.*\//s, '').replace(/(?<=.)\.\w+$/, ''), 2);
  return focus;
}

/** "2 and 3" picks items of the list that it replies to, whatever they say of the code. */
export function withPicks(focus: Focus, reply: string): Focus {
  const picks =
    reply.length <= MAX_PICK_CHARS ? (reply.match(/(?<![\p{L}\p{N}.])\d(?![\p{L}\p{N}]|\.\d)/gu) ?? []) : [];
  return new Map([...focus, ...picks.map((digit) => [termOfItem(digit), PICK_WEIGHT] as const)]);
}

export function termOfItem(digit: string): string {
  return `#${digit}`;
}

const listTerms = rememberByText((text) => [...termsOf(text)]);

/** How much a text is about the code in focus. 0 when they share no term. */
export function relevance(text: string, focus: Focus): number {
  let total = 0;
  for (const term of listTerms(text)) total += focus.get(term) ?? 0;
  return total;
}

function namesOf(text: string): string[] {
  return (MAY_BE_UNSPACED.test(text) ? text.replace(UNSPACED, ' ') : text).match(NAME) ?? [];
}

function pairsOf(text: string): string[] {
  if (!MAY_BE_UNSPACED.test(text)) return [];
  return (text.match(UNSPACED) ?? []).flatMap((run) => Array.from(run.slice(1), (_, at) => run.slice(at, at + 2)));
}
