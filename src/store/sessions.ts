import type { SubagentRecord } from '../model/event.ts';
import { NAME_ID } from './names.ts';
import type { Store } from './store.ts';

export interface StoredSession {
  id: string;
  title: string | null;
  /** Where its transcript was last seen. Claude Code may have deleted it since. */
  transcript: string | null;
}

export function sessionById(store: Store, id: string): StoredSession | undefined {
  const row = store.get<StoredSession>(`SELECT title, transcript FROM sessions WHERE id = ${NAME_ID}`, id);
  return row && { id, title: row.title, transcript: row.transcript };
}

export function subagentById(store: Store, id: string): SubagentRecord | undefined {
  const row = store.get<SubagentRecord>(
    `SELECT agent.name AS id, type, task, session.name AS session, prompt.name AS prompt, call, parent.name AS parent
     FROM names agent
     JOIN subagents ON subagents.id = agent.id
     LEFT JOIN names session ON session.id = subagents.session
     LEFT JOIN names prompt ON prompt.id = subagents.prompt
     LEFT JOIN names parent ON parent.id = subagents.parent
     WHERE agent.name = ?`,
    id,
  );
  return row && { ...row };
}
