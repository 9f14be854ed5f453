import type { ReasonKind } from '../model/reason.ts';

/** The words about some lines, and what is needed to label them. */
export interface Exchange {
  purpose: string | null;
  reasons: readonly { kind: ReasonKind; excerpt: string }[];
  /** The name of the agent that made the edit. */
  agent: string;
  task: string | null;
  subject: string | null;
  /** The commit's id, subject, author and day. */
  commit: string;
  message: string | null;
}

/** A kind with no label here is a remark of the agent, and is labelled with the agent's name. */
const LABELS: Partial<Record<ReasonKind, string>> = {
  prompt: 'Prompt',
  feedback: 'Feedback',
  answer: 'Answer',
  plan: 'Plan',
  task: 'Task',
  document: 'Document',
  summary: 'Summary',
};

export function labelOf(kind: ReasonKind, agent: string): string {
  return LABELS[kind] ?? agent;
}

/** Lists the labelled texts that explain some lines, for `why`, the hover and the page. */
export function listExchangeRows(exchange: Exchange): [label: string, text: string][] {
  const { purpose, reasons, agent, task, subject, commit, message } = exchange;
  const collapseSpaces = (text: string | null): string => (text ?? '').replace(/\s+/g, ' ').trim();
  // The purpose is left out when the first text below it starts with the same words.
  const isRepeated = collapseSpaces(reasons[0]?.excerpt ?? subject).startsWith(
    collapseSpaces(purpose).replace(/…$/, ''),
  );
  const rows: [string, string][] = [
    ['For', isRepeated ? '' : collapseSpaces(purpose)],
    ...reasons.map(({ kind, excerpt }): [string, string] => [labelOf(kind, agent), excerpt]),
    ['Task', reasons.some(({ kind }) => kind === 'task') ? '' : (task ?? '')],
    ['Commit', message ? `${commit}\n${message}` : commit],
  ];
  return rows.filter(([, text]) => text);
}
