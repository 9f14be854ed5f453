import { mayBeReply, type Reason, type ReasonKind } from '../model/reason.ts';
import { maxBy } from '../util/collections.ts';
import { passagesOf } from './excerpt.ts';
import { CLEAR_LEAD, type Focus, longWordsOf, MIN_SCORE, relevance, termsOf } from './terms.ts';

/** A prompt, the proposal that it replies to, and all that was said until the next turn. Oldest first. */
export type Turn = readonly Reason[];

/** All that the words behind any line of one edit are picked from. */
export interface Conversation<Item = Reason> {
  /** They end with the edit's own turn, up to the edit, and then that turn's closing message. */
  turns: Item[][];
  /** The last one that was approved or pasted before those turns. */
  plan: Item | null;
  /** The prompts that may have raised the subject, the newest first. */
  earlier: Item[];
}

/** How many turns a run of short replies is followed back. */
export const MAX_TURNS = 4;
/** How many turns back the prompt that raised a subject is looked for. */
export const MAX_TURNS_TO_ORIGIN = 12;

/** A prompt with this many long words says by itself what is wanted. */
const MIN_REQUEST_WORDS = 4;
/** A shorter remark announces a step, and is less likely to explain it. */
const FINDING_CHARS = 300;
const MAX_FINDINGS = 2;

/** The words that led to an edit, oldest first. */
export function exchangeOf({ turns, plan }: Conversation, focus: Focus): Reason[] {
  const own = turns.at(-1) ?? [];
  // A plan restates all that led to it.
  const before = background(turns, focus).filter(
    ({ kind }) => kind !== 'proposal' || isTerse(openingOf(own), focus) || lastOf(own, 'plan').length === 0,
  );
  const chosen = new Set([
    openingOf(own),
    ...(['prompt', 'feedback', 'answer'] as const).flatMap((kind) => lastOf(own, kind, 2)),
    ...lastOf(own, 'plan'),
    ...lastOf(own, 'summary'),
    ...own.filter(({ kind }) => kind === 'task'),
    documentOf(isTerse(openingOf(own), focus) ? turns.flat() : own, focus),
    ...narrationOf(own, focus),
    ...before,
  ]);
  // A plan can guide many turns, or be long done with.
  const lastPlan = lastOf(turns.flat(), 'plan')[0] ?? plan;
  const isExplained = (): boolean => before.some((one) => one.kind === 'proposal' && scoreOf(one, focus) >= MIN_SCORE);
  if (lastPlan && isTerse(openingOf(own), focus) && !isExplained() && relevance(lastPlan.text, focus) >= MIN_SCORE)
    chosen.add(lastPlan);
  return [...(plan ? [plan] : []), ...turns.flat()].filter((reason) => chosen.has(reason));
}

/**
 * The prompt that raised the subject, where a discussion came between it and the go-ahead: the one among `earlier`
 * that is more about the code than anything the user says in the `exchange`.
 */
export function originOf(exchange: readonly Reason[], earlier: readonly Reason[], focus: Focus): Reason | undefined {
  const said = exchange.filter(({ kind }) => kind !== 'proposal' && kind !== 'narration' && kind !== 'summary');
  const isReply = exchange.some(({ kind }) => kind === 'proposal');
  const before = earlier.filter(({ time }) => isReply && time < (exchange[0]?.time ?? 0));
  const origin = maxBy(before.slice(0, MAX_TURNS_TO_ORIGIN), (prompt) => scoreOf(prompt, focus));
  const bar = Math.max(MIN_SCORE, ...said.map((one) => CLEAR_LEAD * scoreOf(one, focus)));
  return origin && scoreOf(origin, focus) >= bar ? origin : undefined;
}

/**
 * Empties each text that no focus between `narrowest` and `widest` would pick. A wider focus only raises scores, and
 * makes fewer prompts terse. The emptied reasons stay, because their number and order bear on the choice.
 */
export function withoutUnrelated(conversation: Conversation, narrowest: Focus, widest: Focus): Conversation {
  const { turns, plan, earlier } = conversation;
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
      ? (looksBack || own.includes(reason)) && relevance(reason.text, widest) >= MIN_SCORE
      : keptIfRelated.has(reason) && scoreOf(reason, widest) >= MIN_SCORE;
  const keep = (one: Reason): Reason => (alwaysKept.has(one) || mayBePicked(one) ? one : { ...one, text: '' });
  return { turns: turns.map((turn) => turn.map(keep)), plan: plan && keep(plan), earlier: earlier.map(keep) };
}

/** Goes back over terse replies to the request that they follow from, and takes the proposal that is about the edit. */
function background(turns: readonly Turn[], focus: Focus): Reason[] {
  const start = turns.findLastIndex((turn) => !isTerse(openingOf(turn), focus));
  const run = turns.slice(Math.max(0, start));
  const prompts = run.flatMap((turn) => openingOf(turn) ?? []);
  const own = run.at(-1) ?? [];
  const words = openingOf(own)?.text ?? '';
  const isNewRequest = lastOf(own, 'proposal').length === 0 && termsOf(words).size > 1 && longWordsOf(words).length > 0;
  if (isNewRequest) return [];
  const request = start >= 0 ? prompts[0] : maxBy(prompts.toReversed(), ({ text }) => termsOf(text).size);
  const onTopic = run.findLast((turn) => lastOf(turn, 'proposal').some((one) => scoreOf(one, focus) >= MIN_SCORE));
  const answered = [onTopic, start < turns.length - 1 ? own : undefined].flatMap((turn) =>
    turn ? [...lastOf(turn, 'proposal'), openingOf(turn)] : [],
  );
  return [request, ...answered].filter((reason) => reason !== undefined);
}

/** A prompt may also name instructions and checklists, which are about no code in particular. */
function documentOf(reasons: Turn, focus: Focus): Reason | undefined {
  const documents = reasons.filter(({ kind }) => kind === 'document');
  const best = maxBy(documents, ({ text }) => relevance(text, focus));
  return best && relevance(best.text, focus) >= MIN_SCORE ? best : undefined;
}

/** The last remark is often only "Now the tests:", and the finding came earlier. */
function narrationOf(turn: Turn, focus: Focus): Reason[] {
  const remarks = turn.filter(({ kind }) => kind === 'narration');
  const findings = remarks
    .slice(0, -1)
    .map((remark) => ({
      remark,
      score: scoreOf(remark, focus) * Math.sqrt(Math.min(1, remark.text.length / FINDING_CHARS)),
    }))
    .filter(({ score }) => score >= MIN_SCORE)
    .sort((a, b) => b.score - a.score || b.remark.time - a.remark.time)
    .slice(0, MAX_FINDINGS)
    .map(({ remark }) => remark);
  // The first remark restates the request, which may be only a pointer to a file.
  return [...(findings.length ? findings : remarks.slice(0, 1)), ...remarks.slice(-1)];
}

/** Whether a turn's first words cannot be understood without what came before. */
function isTerse(opening: Reason | undefined, focus: Focus): boolean {
  if (opening?.kind !== 'prompt') return opening === undefined;
  const { text } = opening;
  return mayBeReply(text) && longWordsOf(text).length < MIN_REQUEST_WORDS && relevance(text, focus) < MIN_SCORE;
}

function scoreOf({ text }: Reason, focus: Focus): number {
  return maxBy(passagesOf(text, focus), ({ score }) => score)?.score ?? 0;
}

function openingOf(turn: Turn): Reason | undefined {
  return turn.find(({ kind }) => kind === 'prompt' || kind === 'plan');
}

function lastOf(turn: Turn, kind: ReasonKind, count = 1): Reason[] {
  return turn.filter((reason) => reason.kind === kind).slice(-count);
}
