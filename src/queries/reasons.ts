import { listEditRows } from '../diff/edit-hunks.ts';
import type { Edit } from '../model/edit.ts';
import type { Reason } from '../model/reason.ts';
import type { Verdict } from '../model/verdict.ts';
import { type Conversation, MAX_TURNS, MAX_TURNS_TO_ORIGIN } from '../reasons/exchange.ts';
import { choosePurpose } from '../reasons/purpose.ts';
import { focusOnEdit, type Story } from '../reasons/quote.ts';
import { isPastedPlan, withoutWrappers } from '../reasons/wrappers.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { openCheckpointStore } from '../store/checkpoints.ts';
import { eventById } from '../store/events.ts';
import { type Remember, withRememberedChoices } from '../store/purposes.ts';
import {
  hasEdited,
  lastReason,
  openingPrompt,
  promptsBefore,
  type ReasonInTurn,
  reasonsOfTurn,
  type StoredReason,
  turnsBefore,
} from '../store/reasons.ts';
import { findSubagentChain, sessionById, subagentById } from '../store/sessions.ts';
import { concat, groupBy } from '../util/collections.ts';

/** The recorded words, and the gate that says which of them the reader may see. */
export interface Words extends Pick<Snapshot, 'store' | 'gate'> {
  /** When this is set, what is chosen from the words is remembered in the store. */
  remember?: Remember;
}

type Subject = Pick<Verdict, 'edit' | 'shared' | 'commit' | 'actor' | 'time'>;
type StoryOfEdit = Omit<Story, 'message' | 'pieces'> & { purpose: string | null };
type Exchange = Pick<Story, 'editPath' | 'hunks'> & ReturnType<typeof readTurns>;

/** Returns the words in the store that holds a verdict's edit, which for a checkpoint is not the user's own store. */
export function openWordsBehind(words: Words, { shared }: Pick<Verdict, 'shared'>): Words {
  const folder = shared?.checkpoint?.folder;
  if (!folder || folder === words.store.folder) return words;
  return { store: openCheckpointStore(words.store, folder), gate: words.gate };
}

/**
 * Finds for each verdict one line that says what its edit was for; every "What for" comes from here. The line is null
 * when no words are known, which leaves only the commit's subject.
 */
export function findPurposes<One extends Subject>(own: Words, verdicts: readonly One[]): Map<One, string | null> {
  const purposes = new Map<One, string | null>();
  // A purpose is remembered in the store that has its edit.
  for (const [store, group] of groupBy(verdicts, (verdict) => openWordsBehind(own, verdict).store)) {
    withRememberedChoices(store, (remember) => {
      const words = { store, gate: own.gate, remember };
      for (const one of group)
        purposes.set(
          one,
          findPurpose(words, one, () => readExchange(words, one)),
        );
    });
  }
  return purposes;
}

/**
 * Returns the result of `choose`, remembered in the store under `topic`. Only a reader who may see all words uses the
 * remembered result, since other readers' choices are made from fewer words.
 */
export function rememberChoice(
  { remember, gate }: Words,
  { edit, commit, actor }: Subject,
  topic: string,
  choose: () => string | null,
): string | null {
  if (!remember || !gate.quotesAll || !edit?.session || actor === 'unknown') return choose();
  // An edit whose text was moved to another file shows only the moved lines there, so the moved copy needs a key of its
  // own.
  const key = [edit.id, commit?.id, 'movedInto' in edit, topic].join();
  return remember(edit.session, key, commit, choose);
}

/** Loads an edit's purpose, and the conversation from which the reasons for any of its lines are picked. */
export function loadStory(own: Words, verdict: Subject): StoryOfEdit {
  const words = openWordsBehind(own, verdict);
  const exchange = readExchange(words, verdict);
  const { editPath, hunks, turns, plan } = exchange;
  const purpose = findPurpose(words, verdict, () => exchange);
  return {
    editPath,
    hunks,
    purpose,
    conversation: { turns, plan, earlier: readEarlierPrompts(words, verdict, exchange) },
  };
}

/** Reads the prompts that may have raised the subject of a proposal. */
function readEarlierPrompts(words: Words, { edit }: Subject, { turns, plan }: Exchange): Reason[] {
  const [session, first] = [edit?.session, turns.at(-1)?.[0]];
  if (!session || !first || !concat(turns).some(({ kind }) => kind === 'proposal')) return [];
  // The exchange behind a line can begin in any of the turns or at the plan, so the prompts before both are read.
  const recent = promptsBefore(words.store, session, first.time, MAX_TURNS + MAX_TURNS_TO_ORIGIN);
  const older = plan ? promptsBefore(words.store, session, plan.time, MAX_TURNS_TO_ORIGIN) : [];
  return keepQuotable(words, [...recent.filter(({ time }) => !plan || time >= plan.time), ...older]);
}

function readExchange(words: Words, verdict: Subject): Exchange {
  const { edit } = verdict;
  return { editPath: edit?.path ?? '', hunks: edit ? listEditRows(edit.content) : [], ...readTurns(words, verdict) };
}

function findPurpose(words: Words, verdict: Subject, read: () => Exchange): string | null {
  return rememberChoice(words, verdict, '', () => {
    const { edit, commit, actor } = verdict;
    const { turns, plan, finished = 0, ...code } = read();
    const [recent, older] = [turns.slice(finished).flat(), [plan ?? [], ...turns.slice(0, finished)].flat()];
    const own = actor === 'unknown' ? null : edit;
    const [title, task] = [own && readTitle(words, own), own && readTask(words, own)];
    if (recent.length + older.length === 0 && title === null && task === null) return null;
    const subjects = commit ? [commit.subject, ...(commit.squashedSubjects ?? [])].map(words.gate.redactProse) : [];
    return choosePurpose({ recent, older, task, title, subjects, editPath: code.editPath, focus: focusOnEdit(code) });
  });
}

/** Returns the description that the edit's subagent was started with. */
export function readTask({ store, gate }: Words, { subagent, event }: Edit): string | null {
  return (subagent && gate.mayQuote(event, 'task') && subagentById(store, subagent.id)?.task) || null;
}

/** Returns the title of an edit's session. */
export function readTitle({ store, gate }: Words, { session, event }: Edit): string | null {
  return (session && gate.mayQuote(event, 'title') && sessionById(store, session)?.title) || null;
}

/** Returns the first prompt of the turn behind a verdict, as it was typed. */
export function readPrompt(words: Words, { edit, shared }: Pick<Verdict, 'edit' | 'shared'>): string | null {
  const { store, gate } = openWordsBehind(words, { shared });
  const own = edit?.prompt && gate.mayQuote(edit.prompt) && eventById(store, edit.prompt)?.text;
  return own || (gate.prompts && shared?.prompt ? gate.redactProse(shared.prompt) : null);
}

/**
 * Reads the edit's turn and the turns before it. `finished` counts the earlier turns up to the last one that made an
 * edit.
 */
function readTurns(words: Words, verdict: Subject): Omit<Conversation, 'earlier'> & { finished?: number } {
  const { edit, shared, actor } = verdict;
  if (!edit || actor === 'unknown') {
    const text = readPrompt(words, { edit: null, shared }) ?? '';
    return { turns: [[unwrap({ kind: 'prompt', text, time: verdict.time })].filter(hasText)], plan: null };
  }
  const { session, prompt, time } = edit;
  const { store, gate } = words;
  if (!gate.prompts || (session === null && prompt === null)) return { turns: [], plan: null };
  const speaker = edit.subagent?.id ?? null;
  const above = new Set([null, ...findSubagentChain(store, speaker).map(({ id }) => id)]);
  const all = reasonsOfTurn(store, session, prompt).filter(
    ({ kind, subagent }) => kind !== 'task' || subagent !== null,
  );
  const request = all.find(({ kind }) => kind === 'prompt');
  // Once a subagent has started, it does not hear what the user or its parent agents say.
  const started = (speaker && all.findLast((one) => one.subagent === speaker && one.kind === 'task')?.time) || time;
  const wasHeard = (one: ReasonInTurn): boolean =>
    one.subagent === speaker ? one.time <= time : above.has(one.subagent) && one.time <= Math.min(started, time);
  const summary = all.find((one) => one.kind === 'summary' && one.time >= time);
  const own = all.filter((one) => one === request || (one.kind === 'summary' ? one === summary : wasHeard(one)));
  if (session === null) return { turns: [keepQuotable(words, own)], plan: null };

  const ids = turnsBefore(store, session, request?.time ?? time, MAX_TURNS - 1);
  const finished = ids.findLastIndex((id) => hasEdited(store, id)) + 1;
  const earlier = ids.map((id) =>
    reasonsOfTurn(store, session, id).filter(({ kind, subagent }) => subagent === null && kind !== 'summary'),
  );
  const turns = [...earlier, own].map((turn) => keepQuotable(words, turn));
  const start = turns.flat().find(({ kind }) => kind !== 'proposal')?.time ?? time;
  const first = openingPrompt(store, session);
  const pasted = first && first.time < start && isPastedPlan(first.text) ? first : undefined;
  const plan = lastReason(store, session, 'plan', start) ?? pasted;
  return { turns, finished, plan: plan && gate.mayQuote(plan.event, plan.kind) ? unwrap(plan) : null };
}

/** Keeps the reasons that the reader may see, without the client's wrappers. */
function keepQuotable({ gate }: Words, reasons: StoredReason[]): Reason[] {
  return reasons
    .filter(({ event, kind }) => gate.mayQuote(event, kind))
    .map(unwrap)
    .filter(hasText);
}

function hasText({ text }: Reason): boolean {
  return text !== '';
}

/** The store can return the same rows for every edit of a turn, so each row is unwrapped only once. */
const unwrappedReasons = new WeakMap<Reason, Reason>();

function unwrap(reason: Reason): Reason {
  const { kind, text, time } = reason;
  const isUsers = kind === 'prompt' || kind === 'feedback';
  const bare =
    unwrappedReasons.get(reason) ??
    (isUsers ? { kind: isPastedPlan(text) ? 'plan' : kind, text: withoutWrappers(text), time } : { kind, text, time });
  unwrappedReasons.set(reason, bare);
  return bare;
}
