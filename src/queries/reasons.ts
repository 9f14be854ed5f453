import { editRows } from '../diff/edit-hunks.ts';
import type { Edit } from '../model/edit.ts';
import { AGENT_KINDS, type Reason, type ReasonKind } from '../model/reason.ts';
import type { Verdict } from '../model/verdict.ts';
import { excerpt, opening } from '../reasons/excerpt.ts';
import { exchangeOf, MAX_TURNS, MAX_TURNS_TO_ORIGIN, originOf } from '../reasons/exchange.ts';
import { choosePurpose } from '../reasons/purpose.ts';
import { type Focus, focusOn, withPicks } from '../reasons/terms.ts';
import { isPastedPlan, withoutWrappers } from '../reasons/wrappers.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { eventById } from '../store/events.ts';
import {
  lastReason,
  openingPrompt,
  promptsBefore,
  reasonsOfTurn,
  type StoredReason,
  turnsBefore,
} from '../store/reasons.ts';
import { sessionById, subagentChain } from '../store/sessions.ts';

/** The recorded words, and the gate that says which of them the reader may see. */
export type Words = Pick<Snapshot, 'store' | 'gate'>;

/** A reason without the client's wrappers. */
export interface QuotedReason extends Reason {
  /** The part of it to show. */
  excerpt: string;
}

/** The lines that are asked about, and the text around them. */
export interface Spot {
  lines: string;
  near: string;
}

interface Exchange {
  reasons: Reason[];
  focus: Focus;
}

type Subject = Pick<Verdict, 'edit' | 'shared' | 'commit' | 'actor' | 'time'>;

const EXCERPT_CHARS: Record<ReasonKind, number> = {
  prompt: 450,
  feedback: 450,
  answer: 250,
  proposal: 700,
  plan: 1050,
  narration: 320,
  task: 400,
  document: 500,
};

/**
 * One line that says what a verdict's edit was for. Every "What for" comes from here. It is null when no words are
 * known, and the commit's subject is then all there is.
 */
export function purposeOf(words: Words, verdict: Subject): string | null {
  return purposeAmong(words, verdict, exchangeBehind(words, verdict));
}

/** The words that led to a verdict's edit, oldest first. A `spot` picks those about one part of a large edit. */
export function reasonsOf(words: Words, verdict: Subject, spot?: Spot): QuotedReason[] {
  return quoted(words, verdict, exchangeBehind(words, verdict, spot));
}

/** Both, for the edit as a whole, in half the time. */
export function purposeAndReasons(words: Words, verdict: Subject): { purpose: string | null; reasons: QuotedReason[] } {
  const exchange = exchangeBehind(words, verdict);
  return { purpose: purposeAmong(words, verdict, exchange), reasons: quoted(words, verdict, exchange) };
}

function purposeAmong(words: Words, { edit, commit, actor }: Subject, { reasons, focus }: Exchange): string | null {
  const title = edit && actor !== 'unknown' ? titleOf(words, edit) : null;
  if (reasons.length === 0 && title === null) return null;
  return choosePurpose({ reasons, title, subject: commit && words.gate.redactProse(commit.subject), focus });
}

/** The title of an edit's session. */
export function titleOf({ store, gate }: Words, { session, event }: Edit): string | null {
  return (session && gate.mayQuote(event, 'title') && sessionById(store, session)?.title) || null;
}

/** The first prompt of the turn behind a verdict, as it was typed. */
export function promptOf({ store, gate }: Words, { edit, shared }: Pick<Verdict, 'edit' | 'shared'>): string | null {
  const own = edit?.prompt && gate.mayQuote(edit.prompt) && eventById(store, edit.prompt)?.text;
  return own || (gate.prompts && shared?.prompt ? gate.redactProse(shared.prompt) : null);
}

/** The exchange, after the earlier prompt that raised its subject. */
function quoted(words: Words, { edit }: Subject, { reasons, focus }: Exchange): QuotedReason[] {
  const [session, start] = [edit?.session, reasons[0]?.time];
  const earlier = session && start ? promptsBefore(words.store, session, start, MAX_TURNS_TO_ORIGIN) : [];
  const origin = originOf(reasons, tidy(words, earlier), focus);
  const excerptOf = ({ kind, text }: Reason): string => {
    const length = EXCERPT_CHARS[kind];
    if (kind === 'document') return opening(text, length);
    const isWhole = !AGENT_KINDS.includes(kind) && text.length <= length;
    return isWhole ? text.replace(/\n\s*\n/g, '\n') : excerpt(text, focus, length);
  };
  return (origin ? [origin, ...reasons] : reasons).map((reason) => ({ ...reason, excerpt: excerptOf(reason) }));
}

export function focusOf(edit: Edit | null, spot?: Spot): Focus {
  const rows = edit ? editRows(edit.content).flat() : [];
  const changed = rows.flatMap((row) => (row[0] === ' ' ? [] : row.slice(1))).join('\n');
  return focusOn(edit?.path ?? '', changed, spot?.lines, spot?.near);
}

function exchangeBehind(words: Words, { edit, shared, actor, time }: Subject, spot?: Spot): Exchange {
  const focus = focusOf(edit, spot);
  if (!edit || actor === 'unknown') {
    const text = promptOf(words, { edit: null, shared });
    return { reasons: text ? [unwrapped({ kind: 'prompt', text, time })].filter(hasText) : [], focus };
  }
  const { turns, plan } = conversationBefore(words, edit);
  const reasons = exchangeOf(turns, plan, focus);
  const reply = reasons.findLast((_, index) => reasons[index - 1]?.kind === 'proposal');
  return { reasons, focus: withPicks(focus, reply?.text ?? '') };
}

function conversationBefore(words: Words, edit: Edit): { turns: Reason[][]; plan: Reason | null } {
  const { session, prompt, time } = edit;
  const { store, gate } = words;
  if (!gate.prompts || (session === null && prompt === null)) return { turns: [], plan: null };
  const speaker = edit.subagent?.id ?? null;
  const above = new Set([null, ...subagentChain(store, speaker).map(({ id }) => id)]);
  const all = reasonsOfTurn(store, session, prompt).filter(
    ({ kind, subagent }) => kind !== 'task' || subagent !== null,
  );
  const request = all.find(({ kind }) => kind === 'prompt');
  // A subagent hears nothing of what is said above it after its start.
  const started = (speaker && all.findLast((one) => one.subagent === speaker && one.kind === 'task')?.time) || time;
  const own = all.filter(
    (one) =>
      one === request ||
      (one.subagent === speaker ? one.time <= time : above.has(one.subagent) && one.time <= Math.min(started, time)),
  );
  if (session === null) return { turns: [tidy(words, own)], plan: null };

  const earlier = turnsBefore(store, session, request?.time ?? time, MAX_TURNS - 1).map((id) =>
    reasonsOfTurn(store, session, id).filter(({ subagent }) => subagent === null),
  );
  const turns = [...earlier, own].map((turn) => tidy(words, turn));
  const start = turns.flat().find(({ kind }) => kind !== 'proposal')?.time ?? time;
  const first = openingPrompt(store, session);
  const pasted = first && first.time < start && isPastedPlan(first.text) ? first : undefined;
  const plan = lastReason(store, session, 'plan', start) ?? pasted;
  return { turns, plan: plan && gate.mayQuote(plan.event, plan.kind) ? unwrapped(plan) : null };
}

/** Keeps the reasons that the reader may see, without the client's wrappers. */
function tidy({ gate }: Words, reasons: StoredReason[]): Reason[] {
  return reasons
    .filter(({ event, kind }) => gate.mayQuote(event, kind))
    .map(unwrapped)
    .filter(hasText);
}

function hasText({ text }: Reason): boolean {
  return text !== '';
}

function unwrapped({ kind, text, time }: Reason): Reason {
  if (kind !== 'prompt' && kind !== 'feedback') return { kind, text, time };
  return { kind: isPastedPlan(text) ? 'plan' : kind, text: withoutWrappers(text), time };
}
