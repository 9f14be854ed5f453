import { remembered } from '../../pipeline/remembered.ts';
import { isInRepository } from '../../pipeline/snapshot.ts';
import { statIfThere } from '../../util/fs.ts';
import { type SessionSurvival, sessionSurvival } from '../session-survival.ts';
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
  fate: SessionSurvival | null;
}

export async function tellSession(scope: Scope, session: Session): Promise<SessionStory> {
  const events = eventsOfSessions(scope, [session]).get(session) ?? [];
  const summary = summarise(scope, session, events);
  const [instructions, fate] = await Promise.all([instructionUse(scope, session, events), fateOf(scope, summary)]);
  return { summary, turns: turnsOf(scope, events), instructions, fate };
}

async function fateOf({ snapshot, root }: Scope, { id, written }: SessionSummary): Promise<SessionSurvival | null> {
  const names = written.flatMap(({ name }) => name ?? []);
  if (!isInRepository(snapshot) || names.length === 0) return null;
  const saved = names.map((name) => statIfThere(`${root}/${name}`)).map((stats) => [stats?.size, stats?.ctimeMs]);
  return remembered(snapshot, `fate ${id}`, saved, () => sessionSurvival(snapshot, id));
}
