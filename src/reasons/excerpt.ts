import { getOrInsert, maxBy, sum } from '../util/collections.ts';
import { memoizeByText } from './memoize.ts';
import { extractLongWords, extractTerms, type Focus, termOfItem } from './terms.ts';

/** A sentence, a heading, an item of a list or a line of code, without its Markdown. */
export interface Passage {
  text: string;
  form: 'prose' | 'heading' | 'code';
  /** Whether the passage begins a line of the text. */
  startsRow: boolean;
}

const sentenceEndPattern = (): RegExp => /(?<=[\p{L})`"'*]{2}[.!?])\s+(?=[\p{Lu}`*"(¿])|(?<=[。！？])/u;
const HEADING = /^#{1,6} |^(?:\d+\. )?\*\*[^*]+\*\*:?$/;
/** Matches the start of a numbered item, such as `2. Retry` or `Option 2: retry`. */
const itemPattern = (): RegExp => /^(?:\p{L}+ )?(\d)[.):] /u;
const LIST_ROW = /^(?:[-*•]|\d+[.)]) | \| /;
/** Quoted code shares many terms with an edit, but does not say why it was made. */
const CODE_WEIGHT = 0.3;
/** A passage of more terms than this does not win by its length alone. */
const USUAL_TERMS = 25;
const MIN_OPENING_WORDS = 3;
/** A closing message needs a longer opening, because it often starts with "All tests pass, and here is a summary". */
const MIN_CLOSING_WORDS = 5;
/** This many of a passage's first long words are compared to tell whether it repeats what is already shown. */
const COMPARED_WORDS = 8;

/** A text is scored against many edits, so its terms are numbered once. */
interface IndexedText {
  passages: readonly Passage[];
  /** Each distinct term, with the number of passages that have it. */
  vocabulary: { term: string; passages: number }[];
  /** For each passage, the indexes of its terms in `vocabulary`. */
  terms: number[][];
}

export const indexPassages = memoizeByText((text): IndexedText => {
  let isCode = false;
  const passages = text.split('\n').flatMap((row): Passage[] => {
    const line = row.trim();
    if (line.includes('```')) isCode = line.split('```').length % 2 === 0 ? !isCode : isCode;
    if (line.startsWith('```') || !/[\p{L}\p{N}]/u.test(line)) return [];
    if (isCode) return [{ text: line, form: 'code', startsRow: true }];
    if (HEADING.test(line)) return [{ text: stripMarkdown(line), form: 'heading', startsRow: true }];
    return line
      .split(sentenceEndPattern())
      .map((sentence, index) => ({ text: stripMarkdown(sentence), form: 'prose', startsRow: index === 0 }));
  });
  const terms = passages.map((passage) => extractTerms(passage.text));
  // When a text has several numbered lists, a number in the user's reply refers to the last list.
  const items = new Map(passages.map(({ text }, index) => [itemPattern().exec(text)?.[1], index]));
  for (const [digit, index] of items) if (digit) terms[index]?.add(termOfItem(digit));
  const vocabulary: IndexedText['vocabulary'] = [];
  const indexes = new Map<string, number>();
  const countTerm = (term: string): number => {
    const index = getOrInsert(indexes, term, () => vocabulary.push({ term, passages: 0 }) - 1);
    (vocabulary[index] as IndexedText['vocabulary'][number]).passages++;
    return index;
  };
  return { passages, vocabulary, terms: terms.map((own) => [...own].map(countTerm)) };
});

/** Scores how much each passage of a text is about the code in focus. */
export function scorePassages(text: string, focus: Focus): number[] {
  const { passages, vocabulary, terms } = indexPassages(text);
  // A term counts for less when many passages have it, because it does not tell them apart.
  const weights = vocabulary.map(({ term, passages }) => (focus.get(term) ?? 0) / Math.sqrt(passages));
  return terms.map((own, index) => {
    let score = 0;
    for (const term of own) score += weights[term] as number;
    score /= Math.sqrt(Math.max(1, own.length / USUAL_TERMS));
    return passages[index]?.form === 'code' ? score * CODE_WEIGHT : score;
  });
}

/**
 * Picks about `length` characters of a text: its opening, and the passage that is most about the code in focus, under
 * its heading. If no passage is about the code, the text's end is picked instead. A long text loses the passages that
 * mostly repeat `shown`, which the reader sees anyway.
 */
export function makeExcerpt(text: string, focus: Focus, length: number, shown: string | null = null): string {
  const scores = scorePassages(text, focus);
  const all = indexPassages(text).passages.map((passage, index) => ({ ...passage, score: scores[index] }));
  if (sum(all, (one) => one.text.length + 1) <= length) return joinPassages(all, new Set(all.keys()));
  const known = extractTerms(shown ?? '');
  const isRepeat = (words: string[]): boolean => words.filter((word) => known.has(word)).length > 0.7 * words.length;
  const whole = shown ? all.filter((one) => !isRepeat(extractLongWords(one.text).slice(0, COMPARED_WORDS))) : all;

  const passages = whole.map((one) => ({ ...one, text: shorten(one.text, length * 0.6) }));
  const chosen = new Set<number>();
  let used = 0;
  const add = (index: number): void => {
    if (!passages[index] || chosen.has(index)) return;
    chosen.add(index);
    used += passages[index].text.length + 1;
  };
  /** Adds the prose next to `start`, up to a heading, while the excerpt stays within `share` of its length. */
  const grow = (start: number, step: number, share: number): void => {
    for (let index = start + step; passages[index]?.form === 'prose'; index += step) {
      if (!chosen.has(index) && used + (passages[index] as Passage).text.length > share * length) return;
      add(index);
    }
  };

  // The opening needs a few long words, so that a greeting or a compliment is skipped.
  const fewest = shown ? MIN_CLOSING_WORDS : MIN_OPENING_WORDS;
  const first = passages.findIndex((one) => one.form === 'prose' && extractLongWords(one.text).length >= fewest);
  if (passages[0]?.form === 'heading' || first < 0) add(0);
  add(first);
  const scoreAt = (index: number): number => passages[index]?.score ?? 0;
  const findBest = (indexes: Iterable<number>): number =>
    maxBy(indexes, (index) => scoreAt(index) + (scoreAt(index - 1) + scoreAt(index + 1)) / 4) ?? 0;
  const addWithHeading = (index: number): void => {
    const heading = passages.findLastIndex((one, other) => other <= index && one.form === 'heading');
    add(index);
    add(heading);
    // The first sentence of a section usually states its problem, so that sentence is added too.
    if (heading >= 0 && passages[heading + 1]?.form === 'prose') add(heading + 1);
  };
  const best = findBest(passages.keys());
  const centre = scoreAt(best) > 0 ? best : passages.length - 1;
  if (centre === best) addWithHeading(best);
  else add(centre);
  // A plan's first section gives its reason, and an opening that ends in a colon has not yet said it.
  if (passages[0]?.form === 'heading' || passages[first]?.text.endsWith(':')) grow(first, 1, 0.85);
  grow(centre, 1, 0.85);
  grow(first, 1, 0.85);
  grow(centre, -1, 1);
  grow(first, 1, 1);
  const next = findBest(
    [...passages.keys()].filter((index) => !chosen.has(index) && passages[index]?.form === 'prose'),
  );
  if (used < 0.7 * length && scoreAt(next) > 0) addWithHeading(next);
  // What room is left goes to the passages that were cut.
  for (const index of chosen) {
    const [passage, { text: full }] = [passages[index] as Passage, whole[index] as Passage];
    const longer = used < length ? shorten(full, passage.text.length + length - used) : passage.text;
    used += longer.length - passage.text.length;
    passage.text = longer;
  }
  return joinPassages(passages, chosen);
}

/** Returns the start of a text without its Markdown, in at most `length` characters. */
export function excerptOpening(text: string, length: number): string {
  const { passages } = indexPassages(text);
  return shorten(joinPassages(passages, new Set(passages.keys())), length);
}

/** Cuts a text to at most `length` characters, between words where that loses little. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const start = text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '');
  const space = start.lastIndexOf(' ');
  return `${space > length * 0.7 ? start.slice(0, space) : start}…`;
}

/**
 * Joins the chosen passages. Prose runs together, while the rows of lists, tables and code keep their line breaks. An
 * ellipsis marks what is left out.
 */
function joinPassages(passages: readonly Passage[], chosen: ReadonlySet<number>): string {
  let text = '';
  let wasInList = false;
  let isInList = false;
  for (const [index, { text: words, form, startsRow }] of passages.entries()) {
    if (startsRow) isInList = form === 'code' || LIST_ROW.test(words);
    if (!chosen.has(index)) {
      if (text !== '' && !text.endsWith('…')) text += ' …';
      continue;
    }
    const breaksRow = (isInList || wasInList) && (startsRow || !chosen.has(index - 1));
    // A heading shares its line with the next passage, so a colon has to end it.
    const needsColon = form === 'heading' && index < passages.length - 1 && !/[:.!?]$/.test(words);
    text += `${text === '' ? '' : breaksRow ? '\n' : ' '}${words}${needsColon ? ':' : ''}`;
    wasInList = isInList;
  }
  return text;
}

function stripMarkdown(markdown: string): string {
  return markdown
    .replace(/^(?:#{1,6}|>) +|(?<!\S)\*\*(?=[\p{L}\p{N}`[])|(?<=[\p{L}\p{N}`.:?!)])\*\*(?![\w/])/gu, '')
    .replace(/\[([^\][]+)\]\(\w+:[^()]*\)/g, '$1')
    .replace(/^\| *| *\|$/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
