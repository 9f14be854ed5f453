import type { Verdict } from './verdict.ts';

/** The session that a verdict names, real or inferred from a log's pauses, of whichever agent. */
export function sessionOf({ actor, session, edit }: Verdict): string | null {
  return actor === 'human' || actor === 'unknown' ? null : (session ?? edit?.inferredSession ?? null);
}
