import { mayBeReply, type Reason, type ReasonKind } from '../model/reason.ts';
import { maxBy } from '../util/collections.ts';
import { scorePassages } from './excerpt.ts';
import { CLEAR_LEAD, extractLongWords, extractTerms, type Focus, MIN_SCORE, scoreRelevance } from './terms.ts';

/** A turn holds a prompt, the proposal that it replies to, and all that was said until the next turn, oldest first. */
export type Turn = readonly Reason[];

/** Everything that was said around one edit. The words that explain any of its lines are picked from here. */
export interface Conversation<Item = Reason> {
  /**
   * The turns, oldest first. The last is the edit's own, with what was said before the edit and the closing message.
   */
  turns: Item[][];
  /** The last plan that was approved or pasted before `turns`. */
  plan: Item | null;
  /** The prompts that may have raised the subject, the newest first. */
  earlier: Item[];
}

/** A run of short replies is followed back over at most this many turns. */
export const MAX_TURNS = 4;
/** The prompt that raised a subject is looked for at most this many turns back. */
export const MAX_TURNS_TO_ORIGIN = 12;

/** A prompt with this many long words says by itself what is wanted. */
const MIN_REQUEST_WORDS = 4;
/** A remark shorter than this scores less, because it is more likely to announce a step than to explain one. */
const FINDING_CHARS = 300;
const MAX_FINDINGS = 2;

/** Picks the words that led to an edit, oldest first. */
export function pickExchange({ turns, plan }: Conversation, focus: Focus): Reason[] {
  const own = turns.at(-1) ?? [];
  // A plan restates the proposals that led to it, so they are dropped unless the turn opens with a terse reply.
  const before = findBackground(turns, focus).filter(
    ({ kind }) => kind !== 'proposal' || isTerse(openingOf(own), focus) || lastOf(own, 'plan').length === 0,
  );
  const chosen = new Set([
    openingOf(own),
    ...(['prompt', 'feedback', 'answer'] as const).flatMap((kind) => lastOf(own, kind, 2)),
    ...lastOf(own, 'plan'),
    ...lastOf(own, 'summary'),
    ...own.filter(({ kind }) => kind === 'task'),
    findRelatedDocument(isTerse(openingOf(own), focus) ? turns.flat() : own, focus),
    ...pickNarration(own, focus),
    ...before,
  ]);
  // An earlier plan may still guide the work or be long finished, so it is added only if it is about the code.
  const lastPlan = lastOf(turns.flat(), 'plan')[0] ?? plan;
  const isExplained = (): boolean =>
    before.some((one) => one.kind === 'proposal' && scoreReason(one, focus) >= MIN_SCORE);
  if (lastPlan && isTerse(openingOf(own), focus) && !isExplained() && scoreRelevance(lastPlan.text, focus) >= MIN_SCORE)
    chosen.add(lastPlan);
  return [...(plan ? [plan] : []), ...turns.flat()].filter((reason) => chosen.has(reason));
}

/**
 * Finds the prompt that raised the subject, when a discussion came between that prompt and the user's approval. The
 * prompt has to be clearly more about the code than anything that the user says in `exchange`.
 */
export function findOriginalPrompt(
  exchange: readonly Reason[],
  earlier: readonly Reason[],
  focus: Focus,
): Reason | undefined {
  const said = exchange.filter(({ kind }) => kind !== 'proposal' && kind !== 'narration' && kind !== 'summary');
  const isReply = exchange.some(({ kind }) => kind === 'proposal');
  const before = earlier.filter(({ time }) => isReply && time < (exchange[0]?.time ?? 0));
  const origin = maxBy(before.slice(0, MAX_TURNS_TO_ORIGIN), (prompt) => scoreReason(prompt, focus));
  const bar = Math.max(MIN_SCORE, ...said.map((one) => CLEAR_LEAD * scoreReason(one, focus)));
  return origin && scoreReason(origin, focus) >= bar ? origin : undefined;
}

/**
 * Makes a test of whether `pickExchange` or `findOriginalPrompt` could pick a reason for any focus between `narrowest`
 * and `widest`. Checking those two is enough, because a wider focus only raises scores and makes fewer prompts terse.
 */
export function makePickTest(
  { turns, earlier }: Conversation,
  narrowest: Focus,
  widest: Focus,
): (reason: Reason) => boolean {
  const own = turns.at(-1) ?? [];
  const start = turns.findLastIndex((turn) => !isTerse(openingOf(turn), narrowest));
  const [run, looksBack] = [turns.slice(Math.max(0, start)), start < turns.length - 1];
  const remarks = own.filter(({ kind }) => kind === 'narration');
  const alwaysKept = new Set([
    ...run.map(openingOf),
    ...own.filter(({ kind }) => (kind === 'proposal' ? looksBack : kind !== 'narration' && kind !== 'document')),
    remarks[0],
    remarks.at(-1),
  ]);
  const proposals = run.flatMap((turn) => lastOf(turn, 'proposal'));
  const keptIfRelated = new Set([...own, ...proposals, ...(proposals.length ? earlier : [])]);
  const mayBePicked = (reason: Reason): boolean =>
    reason.kind === 'document' || (reason.kind === 'plan' && !keptIfRelated.has(reason))
      ? (looksBack || own.includes(reason)) && scoreRelevance(reason.text, widest) >= MIN_SCORE
      : keptIfRelated.has(reason) && scoreReason(reason, widest) >= MIN_SCORE;
  return (reason) => alwaysKept.has(reason) || mayBePicked(reason);
}

/**
 * Goes back over terse replies to the request that they follow from. Returns that request, and the proposals and
 * replies that led from it to the edit.
 */
function findBackground(turns: readonly Turn[], focus: Focus): Reason[] {
  const start = turns.findLastIndex((turn) => !isTerse(openingOf(turn), focus));
  const run = turns.slice(Math.max(0, start));
  const prompts = run.flatMap((turn) => openingOf(turn) ?? []);
  const own = run.at(-1) ?? [];
  const words = openingOf(own)?.text ?? '';
  const isNewRequest =
    lastOf(own, 'proposal').length === 0 && extractTerms(words).size > 1 && extractLongWords(words).length > 0;
  if (isNewRequest) return [];
  const request = start >= 0 ? prompts[0] : maxBy(prompts.toReversed(), ({ text }) => extractTerms(text).size);
  const onTopic = run.findLast((turn) => lastOf(turn, 'proposal').some((one) => scoreReason(one, focus) >= MIN_SCORE));
  const answered = [onTopic, start < turns.length - 1 ? own : undefined].flatMap((turn) =>
    turn ? [...lastOf(turn, 'proposal'), openingOf(turn)] : [],
  );
  return [request, ...answered].filter((reason) => reason !== undefined);
}

/**
 * Finds the document that is most about the code. A prompt may also name instructions and checklists, which are about
 * no code in particular and are left out.
 */
function findRelatedDocument(reasons: Turn, focus: Focus): Reason | undefined {
  const documents = reasons.filter(({ kind }) => kind === 'document');
  const best = maxBy(documents, ({ text }) => scoreRelevance(text, focus));
  return best && scoreRelevance(best.text, focus) >= MIN_SCORE ? best : undefined;
}

/** Picks the agent's last remark and its earlier findings, since the last is often only "Now the tests:". */
function pickNarration(turn: Turn, focus: Focus): Reason[] {
  const remarks = turn.filter(({ kind }) => kind === 'narration');
  const findings = remarks
    .slice(0, -1)
    .map((remark) => ({
      remark,
      score: scoreReason(remark, focus) * Math.sqrt(Math.min(1, remark.text.length / FINDING_CHARS)),
    }))
    .filter(({ score }) => score >= MIN_SCORE)
    .sort((a, b) => b.score - a.score || b.remark.time - a.remark.time)
    .slice(0, MAX_FINDINGS)
    .map(({ remark }) => remark);
  // With no findings, the agent's first remark is used, because it restates the request. The prompt itself may only
  // have pointed to a file.
  return [...(findings.length ? findings : remarks.slice(0, 1)), ...remarks.slice(-1)];
}

/** Whether a turn's first words cannot be understood without what came before. */
function isTerse(opening: Reason | undefined, focus: Focus): boolean {
  if (opening?.kind !== 'prompt') return opening === undefined;
  const { text } = opening;
  return (
    mayBeReply(text) && extractLongWords(text).length < MIN_REQUEST_WORDS && scoreRelevance(text, focus) < MIN_SCORE
  );
}

function scoreReason({ text }: Reason, focus: Focus): number {
  return maxBy(scorePassages(text, focus), (score) => score) ?? 0;
}

function openingOf(turn: Turn): Reason | undefined {
  return turn.find(({ kind }) => kind === 'prompt' || kind === 'plan');
}

function lastOf(turn: Turn, kind: ReasonKind, count = 1): Reason[] {
  return turn.filter((reason) => reason.kind === kind).slice(-count);
}
