import type { Edit } from '../model/edit.ts';
import type { SubagentRecord } from '../model/event.ts';
import { promptTitle } from '../reasons/wrappers.ts';
import { NAME_ID } from './names.ts';
import type { Store } from './store.ts';

/** Whether a subagent's event is one of its calls. The parent's log has only the subagent's start and stop. */
export const IS_OWN_WORK = "kind NOT IN ('subagent', 'subagent-stop')";

export interface StoredSession {
  id: string;
  title: string | null;
  /** Where the session's transcript was last seen. Claude Code may have deleted it since. */
  transcript: string | null;
}

export function sessionById(store: Store, id: string): StoredSession | undefined {
  const row = store.get<StoredSession>(`SELECT title, transcript FROM sessions WHERE id = ${NAME_ID}`, id);
  return row && { id, title: (row.title && promptTitle(row.title)) || null, transcript: row.transcript };
}

export function subagentById(store: Store, id: string): SubagentRecord | undefined {
  return store.get(
    `SELECT agent.name AS id, type, task, session.name AS session, prompt.name AS prompt, call, parent.name AS parent
     FROM names agent
     JOIN subagents ON subagents.id = agent.id
     LEFT JOIN names session ON session.id = subagents.session
     LEFT JOIN names prompt ON prompt.id = subagents.prompt
     LEFT JOIN names parent ON parent.id = subagents.parent
     WHERE agent.name = ?`,
    id,
  );
}

/**
 * Returns a subagent, the one that started it, and so on up. The list is empty for null, which stands for the main
 * agent.
 */
export function findSubagentChain(store: Store, id: string | null): SubagentRecord[] {
  const chain: SubagentRecord[] = [];
  for (let next = id; next !== null && !chain.some((known) => known.id === next); ) {
    const subagent = subagentById(store, next);
    if (subagent) chain.push(subagent);
    next = subagent?.parent ?? null;
  }
  return chain;
}

/** The folder of a session's first prompt. */
export function startFolder(store: Store, session: string): string | null {
  const sql = `SELECT (SELECT name FROM names WHERE id = cwd) FROM events
    WHERE session = ${NAME_ID} AND kind = 'prompt' ORDER BY time LIMIT 1`;
  return store.column<string | null>(sql, session)[0] ?? null;
}

/**
 * Lists the files that an edit's session had read before the edit, oldest first, each with the id of its turn's prompt.
 */
export function readsBefore(store: Store, { session, time }: Edit): { path: string; prompt: string | null }[] {
  const sql = `SELECT paths.path, (SELECT name FROM names WHERE id = prompt) AS prompt
    FROM events CROSS JOIN paths ON paths.id = events.path
    WHERE session = ${NAME_ID} AND time <= ? AND kind = 'read' AND outcome IN ('ok', 'unknown')
    GROUP BY events.path, events.prompt ORDER BY min(time), min(row)`;
  return store.all(sql, session, time);
}

/** Whether a subagent's own log, or any of its calls, was read. Its parent's log tells only that it ran. */
export function hasRecordOfSubagent(store: Store, id: string): boolean {
  const sql = `SELECT 1 FROM events WHERE subagent = ${NAME_ID} AND ${IS_OWN_WORK}
    UNION ALL SELECT 1 FROM inputs WHERE instr(path, ?) AND offset > 0 LIMIT 1`;
  return store.get(sql, id, id) !== undefined;
}
