import { type SessionFate, sessionFate } from '../fate.ts';
import { isProject } from '../project.ts';
import { type InstructionUse, instructionUse } from './instructions.ts';
import type { Scope, Session } from './scope.ts';
import { eventsOfSessions, type SessionSummary, summarise } from './sessions.ts';
import { type Turn, turnsOf } from './turns.ts';

export interface SessionStory {
  summary: SessionSummary;
  turns: Turn[];
  /** Null for a session that did not run in this repository. */
  instructions: InstructionUse | null;
  /** Null when it wrote nothing in this repository. */
  fate: SessionFate | null;
}

export async function tellSession(scope: Scope, session: Session): Promise<SessionStory> {
  const events = eventsOfSessions(scope, [session]).get(session) ?? [];
  const summary = summarise(scope, session, events);
  const { context } = scope;
  const [instructions, fate] = await Promise.all([
    instructionUse(scope, session, events),
    isProject(context) && summary.written.some(({ name }) => name !== null) ? sessionFate(context, session.id) : null,
  ]);
  return { summary, turns: turnsOf(scope, events), instructions, fate };
}
