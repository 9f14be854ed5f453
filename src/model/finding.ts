import type { DoctorJson } from './json/setup.ts';

/** One result of `doctor`. A `problem` makes it exit with 1; a `warning` is worth knowing and no more. */
export type Finding = DoctorJson['findings'][number];

export function findingsOn(topic: Finding['topic']): {
  ok: (text: string) => Finding;
  warning: (text: string, fix: string) => Finding;
  problem: (text: string, fix: string) => Finding;
} {
  return {
    ok: (text) => ({ topic, status: 'ok', text, fix: null }),
    warning: (text, fix) => ({ topic, status: 'warning', text, fix }),
    problem: (text, fix) => ({ topic, status: 'problem', text, fix }),
  };
}

/** Formats a time in UTC, to the minute. */
export function formatMinute(time: number): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}
