import type { Commit } from '../../model/verdict.ts';
import { redactProse } from './redact.ts';

/** Whether there is a secret in what is read of a commit's message. Nothing made from such a commit may be saved. */
export function holdsSecret({ subject, trailers, squashed, squashedSubjects = [] }: Commit): boolean {
  const text = [subject, ...trailers, ...squashed.flat(), ...squashedSubjects].join('\n');
  return redactProse(text) !== text;
}
