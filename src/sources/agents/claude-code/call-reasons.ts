import type { Outcome } from '../../../model/event.ts';
import type { Reason } from '../../../model/reason.ts';
import { type Fields, fieldsOf, textOf } from '../../json.ts';

export interface ReasonedCall {
  tool: string | null;
  outcome: Outcome;
  time: number;
  /** When the user answered. */
  ended: number | null;
  input: Fields;
  /** A transcript's `toolUseResult` or a hook's `tool_response`. */
  details: Fields;
  /** The result as the model saw it. */
  resultText: string;
  /** What the user typed with a refusal, where the source has a field for that. */
  feedback?: string | null;
}

const FEEDBACK = /\bthe user said:\s*(\S[\s\S]*)/;
const APPROVED_PLAN = /^## Approved Plan.*\n([\s\S]+)/m;
const CLIENT_NOTE = /\s*(?:<system-reminder>|\n\nNote: The user's next message)[\s\S]*/;

/**
 * Whether `findCallReasons` can find a reason in this call. Most calls have none, and their results need not be read
 * again.
 */
export function mayHaveReasons({ tool, outcome }: Pick<ReasonedCall, 'tool' | 'outcome'>): boolean {
  return outcome === 'denied' || /^(?:ExitPlanMode|AskUserQuestion|Agent|Task)$/.test(tool ?? '');
}

/** Returns the words in a call or its result that explain later edits, whichever source recorded the call. */
export function findCallReasons(call: ReasonedCall): Reason[] {
  const { tool, outcome, input, details, resultText } = call;
  const one = (kind: Reason['kind'], text: string | null | undefined, time = call.ended ?? call.time): Reason[] =>
    text?.trim() ? [{ kind, text: text.trim(), time }] : [];
  if (outcome === 'denied')
    return one('feedback', call.feedback ?? FEEDBACK.exec(resultText)?.[1]?.replace(CLIENT_NOTE, ''));
  if (tool === 'Agent' || tool === 'Task') return one('task', textOf(input.prompt), call.time);
  if (outcome !== 'ok') return [];
  if (tool === 'ExitPlanMode')
    return one('plan', textOf(details.plan) ?? textOf(input.plan) ?? APPROVED_PLAN.exec(resultText)?.[1]);
  if (tool !== 'AskUserQuestion') return [];
  const answers = Object.entries(fieldsOf(details.answers ?? input.answers));
  return one('answer', answers.map(([question, answer]) => `${question} → ${textOf(answer) ?? ''}`).join('\n'));
}
