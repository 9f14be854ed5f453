/**
 * The user's words are a `prompt`, `feedback` given with a refusal, or an `answer` to the agent's question. The agent's
 * are the `proposal` that a short prompt replies to, a `plan` that was approved, `narration` on the way to a call, the
 * `task` that it gives a subagent, and the `summary` with which it closes a turn that edited. A `document` is the
 * opening of a document that a prompt named.
 */
export type ReasonKind =
  'prompt' | 'feedback' | 'answer' | 'proposal' | 'plan' | 'narration' | 'task' | 'document' | 'summary';

/** A reason is words that explain an edit. It never holds the model's thinking. */
export interface Reason {
  kind: ReasonKind;
  text: string;
  time: number;
}

/** What the agent said last in a turn, with no call after it. */
export interface ClosingMessage extends Omit<Reason, 'kind'> {
  /** The id of the prompt that began the turn. */
  prompt: string;
}

export const AGENT_KINDS: readonly ReasonKind[] = ['proposal', 'plan', 'narration', 'task', 'document', 'summary'];

/** A longer prompt says by itself what is wanted, so the reply before it is not kept. */
const MAX_REPLY_CHARS = 500;

/** Whether a prompt is short enough to depend on what the agent said last, which is then its `proposal`. */
export function mayBeReply(prompt: string): boolean {
  return prompt.length <= MAX_REPLY_CHARS;
}
