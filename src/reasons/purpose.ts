import { maxBy } from '../util/collections.ts';
import { baseName } from '../util/paths.ts';
import { indexPassages, type Passage, scorePassages, shorten } from './excerpt.ts';
import type { Turn } from './exchange.ts';
import { memoizeByText } from './memoize.ts';
import {
  addPickedItems,
  CLEAR_LEAD,
  extractLongWords,
  extractTerms,
  type Focus,
  MIN_SCORE,
  scoreRelevance,
} from './terms.ts';
import { planTitle, promptTitle } from './wrappers.ts';

/** The texts that an edit's purpose is chosen from. */
export interface PurposeClues {
  /** What was said since the session's previous turn that edited, oldest first and without the client's wrappers. */
  recent: Turn;
  /** What was said before `recent`. */
  older: Turn;
  /** The description that the subagent was started with. */
  task: string | null;
  title: string | null;
  /** The commit's subject, and for a squash those of the commits in it. */
  subjects: readonly string[];
  editPath: string;
  focus: Focus;
}

/** What the user asked for or agreed to. `isDirect` is true when their own short words plainly ask for the edit. */
interface Request {
  text: string;
  isDirect: boolean;
}

const MAX_HEADLINE_CHARS = 160;
const MAX_PURPOSE_CHARS = 200;
const MIN_DETAIL_CHARS = 40;
/** A word such as "Created" may stand before the name of a file that a sentence opens with. */
const MAX_LABEL_CHARS = 12;
const SEPARATOR = ' · ';
/** Each kind of summary starts with this score, and gains more for the names that it shares with the edit. */
const HEAD_STARTS = { plan: 4, task: 3, request: 2, subject: 2, title: 0, briefSubject: -1 };
/** This score is for words that were not written as a summary. It beats only a summary that says next to nothing. */
const WEAK_SCORE = 1;
/** With fewer long words than this, a text is a reply or a label rather than a statement. */
const MIN_WORDS = 3;
const QUESTION = /[?？؟]\s*$/;
/** Addresses, paths and slash commands say where to look or what to run, not what for. */
const POINTER = /(?<!\S)[@<(]?(?:\w+:\/\/|[~.]{0,2}\/|@|[\w.-]+\/[\w.-]+\/)\S+/g;

/**
 * Chooses one line that says what an edit was for. It is the summary that fits the edit best, followed by the agent's
 * sentence about this very edit if there is one, preferably from the turn's closing message.
 */
export function choosePurpose(clues: PurposeClues): string | null {
  const { recent, older, task, title, subjects, editPath, focus } = clues;
  const recentRequest = findRequest(recent, clues);
  // If the recent turns hold no request or plan, as after a bare "go on", the edit continues older work.
  const said = recentRequest || recent.some(({ kind }) => kind === 'plan') ? recent : [...older, ...recent];
  const request = said === recent ? recentRequest : findRequest(said, clues);
  const plan = said.findLast(({ kind }) => kind === 'plan');
  const sentences = (['summary', 'narration', 'proposal'] as const).map((kind) =>
    findSentence(
      recent.findLast((one) => one.kind === kind)?.text ?? '',
      focus,
      kind === 'summary' ? baseName(editPath) : '',
    ),
  );
  const detail = sentences.find((sentence) => sentence && sentence.score >= MIN_SCORE)?.text;
  // A long prompt often opens with a pasted log, and a question that names nothing in the edit may be an aside.
  const isPoor =
    !request ||
    request.text.length > MAX_HEADLINE_CHARS ||
    (QUESTION.test(request.text) && scoreRelevance(request.text, focus) === 0);
  const rate = (text: string | null | undefined, headStart: number): { text: string; score: number }[] =>
    text ? [{ text, score: headStart + scoreRelevance(text.replace(POINTER, ' '), focus) }] : [];
  const rateAsWeak = (text: string | undefined) => (text ? [{ text, score: WEAK_SCORE }] : []);
  const headline = maxBy(
    [
      ...rate(plan && planTitle(plan.text), HEAD_STARTS.plan),
      ...rate(task, HEAD_STARTS.task),
      ...(request?.isDirect ? rate(request.text, HEAD_STARTS.request) : []),
      ...subjects.flatMap((text) =>
        rate(text, extractTerms(text).size < MIN_WORDS ? HEAD_STARTS.briefSubject : HEAD_STARTS.subject),
      ),
      ...rateAsWeak(isPoor ? (sentences[0]?.text ?? request?.text) : request?.text),
      ...rate(title && promptTitle(title), HEAD_STARTS.title),
    ],
    ({ score }) => score,
  )?.text;
  const text = headline ?? said.findLast(({ kind }) => kind !== 'summary')?.text ?? '';
  const line = shorten(text.replace(/\s+/g, ' ').trim(), MAX_HEADLINE_CHARS);
  const room = MAX_PURPOSE_CHARS - line.length - SEPARATOR.length;
  const isComplete = headline === detail || (headline === request?.text && scoreRelevance(line, focus) > 0);
  if (!detail || isComplete || room < MIN_DETAIL_CHARS) return line || null;
  return line.replace(/\.$/, '') + SEPARATOR + shorten(detail, room);
}

/** Finds the latest request that is about the edit, or else the latest that is neither a bare reply nor a question. */
function findRequest(said: Turn, { older, focus }: PurposeClues): Request | undefined {
  const first = said.find(({ kind }) => kind === 'prompt');
  const requests = said.flatMap((reason, index): Request[] => {
    if (reason.kind !== 'prompt' && reason.kind !== 'feedback') return [];
    const { text, words, longWords, isPhrase } = readRequest(reason.text);
    const isAboutEdit = isPhrase && scoreRelevance(words, focus) > 0;
    const proposal = said[index - 1]?.kind === 'proposal' ? said[index - 1] : undefined;
    const mayAgree = proposal && !isAboutEdit && longWords.length < MIN_WORDS;
    const agreed = mayAgree && findSentence(proposal.text, addPickedItems(focus, text));
    // A reply with words of its own may ask for something new, unless the proposal is clearly about the edit.
    if (agreed && (longWords.length < 2 || agreed.score >= MIN_SCORE))
      return [{ text: shorten(agreed.text, MAX_HEADLINE_CHARS), isDirect: false }];
    const opensSession = reason === first && older.length === 0;
    if (!isPhrase || !(isAboutEdit || opensSession || longWords.length > Number(Boolean(proposal)))) return [];
    const namesEdit = isAboutEdit && 2 * longWords.filter((word) => focus.has(word)).length >= longWords.length;
    const isAlone = opensSession && said.every((one) => one === first || one.kind !== 'prompt');
    return [{ text, isDirect: (isAlone || namesEdit) && !QUESTION.test(text) && text.length <= MAX_HEADLINE_CHARS }];
  });
  return (
    requests.findLast(({ text }) => scoreRelevance(text, focus) > 0) ??
    requests.findLast(({ text }) => !QUESTION.test(text)) ??
    requests[0]
  );
}

const readRequest = memoizeByText((prompt) => {
  const words = prompt.replace(POINTER, ' ');
  const isPhrase = extractTerms(words).size > 1;
  return { text: prompt.replace(/\s+/g, ' '), words, longWords: extractLongWords(words), isPhrase };
});

/**
 * Finds the sentence of an agent's message that is most about the edit. A sentence that opens with the name of `file`
 * counts double. Without a file, a sentence of a long message has to stand out, or it might be about a neighbouring
 * change.
 */
function findSentence(message: string, focus: Focus, file?: string): { text: string; score: number } | undefined {
  const { passages } = indexPassages(message);
  const candidates: { text: string; score: number }[] = [];
  for (const [index, score] of scorePassages(message, focus).entries()) {
    const passage = passages[index] as Passage;
    if (score === 0 || passage.form === 'code' || passage.text.includes(' | ')) continue;
    const { text, longWords } = tidySentence(passage.text);
    const namesFile = file && text.slice(0, file.length + MAX_LABEL_CHARS).includes(file);
    if (longWords >= (file ? MIN_WORDS : 2)) candidates.push({ text, score: namesFile ? 2 * score : score });
  }
  const [best, next] = candidates.sort((a, b) => b.score - a.score);
  const standsOut =
    file || message.length <= 2 * MAX_HEADLINE_CHARS || (best?.score ?? 0) >= CLEAR_LEAD * (next?.score ?? 0);
  return standsOut ? best : undefined;
}

/** Leaves off a list's marker, a closing colon and the folders of paths. The count of long words omits file names. */
const tidySentence = memoizeByText((sentence) => {
  const text = sentence
    .replace(/^(?:[-*•]|\d+[.)]) +|:$/g, '')
    .replace(/(?<=^|[\s`])(?:[\w.-]+\/)+(?=[\w-]+\.\w)/g, '');
  return { text, longWords: extractLongWords(text.replace(/\S+\.\w\S*/g, '')).length };
});
