import { type AgentEvent, newEvent } from '../model/event.ts';
import { mayBeReply, type Reason } from '../model/reason.ts';
import type { StoredEvent } from '../store/events.ts';
import { takeLastReply } from '../store/reasons.ts';
import { saveEvents } from '../store/save.ts';
import type { Store } from '../store/store.ts';
import { saveSummary } from '../store/summaries.ts';

/**
 * Takes the reply of Claude's that a new prompt may be answering. The Stop hook reports a reply before the next
 * prompt shows whether the reply is needed, so the reply is held on the stop event until that prompt.
 */
export function takeProposal(store: Store, { session, text }: AgentEvent): Reason[] {
  const reply = session === null ? undefined : takeLastReply(store, session);
  return reply && text !== null && mayBeReply(text) ? [reply] : [];
}

/** Keeps a stop's reply as the summary of its turn, if the turn edited. */
export function saveClosingMessage(store: Store, { prompt, reasons: [reply] }: AgentEvent): void {
  if (prompt !== null && reply) saveSummary(store, { ...reply, prompt });
}

/** A prompt that is typed during a turn has that turn's id, so it is kept as a reason of the turn's first prompt. */
export function saveJoinedPrompt(store: Store, first: StoredEvent, joined: AgentEvent): void {
  const { text, time } = joined;
  if (text === null || text === first.text) return;
  const event = newEvent({ ...first, source: 'hook', reasons: [{ kind: 'prompt', text, time }] });
  saveEvents(store, [event], first.input);
}
