import type { Verdict } from './verdict.ts';

/** Returns the agent's session that a verdict names. That may be a session inferred from the pauses in an audit log. */
export function sessionOf({ actor, session, edit }: Verdict): string | null {
  return actor === 'human' || actor === 'unknown' ? null : (session ?? edit?.inferredSession ?? null);
}
