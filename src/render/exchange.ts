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

/** The agent's remarks go under its name. */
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

/** The labelled texts that explain some lines, in `why`, in the hover and on the page. */
export function exchangeRows(exchange: Exchange): [label: string, text: string][] {
  const { purpose, reasons, agent, task, subject, commit, message } = exchange;
  const flowed = (text: string | null): string => (text ?? '').replace(/\s+/g, ' ').trim();
  // What the first row says anyway needs no row above it.
  const isRepeated = flowed(reasons[0]?.excerpt ?? subject).startsWith(flowed(purpose).replace(/…$/, ''));
  const rows: [string, string][] = [
    ['For', isRepeated ? '' : flowed(purpose)],
    ...reasons.map(({ kind, excerpt }): [string, string] => [labelOf(kind, agent), excerpt]),
    ['Task', reasons.some(({ kind }) => kind === 'task') ? '' : (task ?? '')],
    ['Commit', message ? `${commit}\n${message}` : commit],
  ];
  return rows.filter(([, text]) => text);
}
