import { AGENT_KINDS, type Reason } from '../model/reason.ts';
import { maxBy } from '../util/collections.ts';
import { type Passage, passagesOf, shorten } from './excerpt.ts';
import { CLEAR_LEAD, type Focus, longWordsOf, PICK_WEIGHT, relevance, termsOf } from './terms.ts';
import { planTitle, promptTitle } from './wrappers.ts';

export interface PurposeClues {
  /** Oldest first, without the client's wrappers. */
  reasons: readonly Reason[];
  title: string | null;
  /** Of the commit. */
  subject: string | null;
  focus: Focus;
}

const MAX_PURPOSE_CHARS = 160;
/** With this many long words of its own, a reply asks for something whatever was proposed. */
const MIN_OWN_WORDS = 3;
/** More than the name of the file, or one word, in common with the edit. */
const ON_TOPIC = 3;
const QUESTION = /[?？؟]/;
/** Addresses, paths and slash commands say where to look or what to run, not what for. */
const POINTER = /(?<!\S)[@<(]?(?:\w+:\/\/|[~.]{0,2}\/|@|[\w.-]+\/[\w.-]+\/)\S+/g;

/** One line that says what an edit was for: the latest words that state it, by the user if they did. */
export function choosePurpose({ reasons, title, subject, focus }: PurposeClues): string | null {
  const lineOf = (text: string | null): string | null =>
    text ? shorten(text.replace(/\s+/g, ' '), MAX_PURPOSE_CHARS) : null;
  const [named, committed] = [lineOf(title && promptTitle(title)), lineOf(subject)];
  const request = requestIn(reasons, focus);
  const line = request && gist(request, focus);
  if (line) {
    // A long session outlives its title.
    const summary = committed ?? named;
    return summary && saysMore(summary, line, request, reasons, focus) ? summary : line;
  }
  const summaries = [named, committed].filter((text) => text !== null);
  const remarks = reasons.filter(({ kind }) => kind === 'answer' || kind === 'task' || kind === 'narration');
  const last = maxBy(remarks, ({ text }) => relevance(text, focus)) ?? reasons.at(-1);
  return maxBy(summaries, (text) => relevance(text, focus)) ?? (last ? gist(last, focus) : null);
}

/** A part of a long text, or an aside in a conversation, can miss the point that a summary makes. */
function saysMore(summary: string, line: string, request: Reason, reasons: readonly Reason[], focus: Focus): boolean {
  const { kind, text } = request;
  const [own, rival] = [relevance(line.replace(POINTER, ' '), focus), relevance(summary, focus)];
  if (kind === 'plan' || rival === 0) return false;
  if (kind === 'proposal' && passagesOf(text, focus).some(({ score }) => score >= PICK_WEIGHT / 2)) return false;
  if (text.length > (kind === 'proposal' ? 2 : 1) * MAX_PURPOSE_CHARS) return 1.5 * rival >= own;
  const isAside =
    kind !== 'proposal' && reasons.some((one) => one !== request && (one.kind === 'prompt' || one.kind === 'proposal'));
  return isAside ? rival > 1.5 * own : rival > Math.max(ON_TOPIC, 3 * own);
}

/** The last words that asked for something: the user's own, or the plan or proposal that they agreed to. */
function requestIn(reasons: readonly Reason[], focus: Focus): Reason | undefined {
  const said = reasons.filter(({ kind }) => kind === 'plan' || kind === 'prompt' || kind === 'feedback');
  let agreed: Reason | undefined;
  for (const reason of said.toReversed()) {
    const before = reasons[reasons.indexOf(reason) - 1];
    const proposal = before?.kind === 'proposal' ? before : undefined;
    if (reason.kind === 'plan' || standsAlone(reason.text, proposal?.text ?? null, focus, reason === said[0]))
      return reason;
    if (!proposal || !isProposal(proposal.text, focus)) continue;
    if (hasOnePoint(proposal.text, focus)) return proposal;
    agreed ??= proposal;
  }
  return agreed;
}

/** Where several parts of a long reply fit the edit about as well, quoting one may name its neighbour. */
function hasOnePoint(reply: string, focus: Focus): boolean {
  if (reply.length <= 2 * MAX_PURPOSE_CHARS) return true;
  const [best = 0, next = 0] = passagesOf(reply, focus)
    .map(({ score }) => score)
    .sort((a, b) => b - a);
  return best >= Math.min(CLEAR_LEAD * next, PICK_WEIGHT / 2);
}

/** Whether the user's words state a wish, rather than agree to one. That goes by what they add, in any language. */
function standsAlone(text: string, proposal: string | null, focus: Focus, isFirst: boolean): boolean {
  const words = text.replace(POINTER, ' ');
  // An answer repeats words of the question.
  const known = termsOf(proposal && asks(proposal) ? proposal : '');
  const ownWords = longWordsOf(words).filter((word) => !known.has(word)).length;
  if (ownWords >= MIN_OWN_WORDS) return true;
  const isPhrase = termsOf(words).size > 1;
  if (isPhrase && relevance(words, focus) > 0) return true;
  if (proposal !== null && isProposal(proposal, focus)) return false;
  // Nothing was on offer that these words could accept.
  return isPhrase && (isFirst || ownWords > 0);
}

/** Whether a reply of the agent's asks something, or speaks of the edit that came after it. */
function isProposal(reply: string, focus: Focus): boolean {
  return asks(reply) || relevance(reply, focus) > ON_TOPIC;
}

function asks(reply: string): boolean {
  return QUESTION.test(reply.slice(-300));
}

function gist({ kind, text }: Reason, focus: Focus): string | null {
  if (kind === 'plan') return shorten(planTitle(text), MAX_PURPOSE_CHARS) || null;
  const isUsers = !AGENT_KINDS.includes(kind);
  const whole = text.replace(/\s+/g, ' ').trim();
  if (isUsers && whole.length <= MAX_PURPOSE_CHARS) return whole || null;
  const passages = passagesOf(text, focus);
  const prose = passages.filter(
    ({ form, text }) => form !== 'code' && !text.includes(' | ') && longWordsOf(text.replace(POINTER, '')).length > 1,
  );
  // People open with what they want. An agent lists several things, of which the edit is one.
  const best: Passage | undefined = isUsers ? prose[0] : maxBy(prose, ({ score }) => score);
  const line =
    isUsers && best
      ? passages
          .slice(passages.indexOf(best))
          .map((one) => one.text)
          .join(' ')
      : (best?.text ?? whole);
  return shorten(line.replace(/^(?:[-*•]|\d+[.)]) +|:$/g, ''), MAX_PURPOSE_CHARS) || null;
}
