// A session can start outside a folder and still edit it, so its words for those edits are recorded elsewhere.
import { groupBy } from '../util/collections.ts';
import { pathWithin } from '../util/paths.ts';
import type { Store } from './store.ts';

/**
 * The events that hold words about the selected edits, as row numbers in `events`. The selected events are not among
 * them.
 */
export interface WordsBehind {
  /** Prompts, commands and the like, which are deleted whole. */
  removed: number[];
  /** Calls on files elsewhere, which stay as evidence but lose their reasons. */
  wordless: number[];
  /**
   * The prompts that follow and are about other work. Each stays but loses its proposal, which is the agent's reply
   * about the selected edits.
   */
  afterReply: number[];
}

interface Row {
  row: number;
  session: number;
  kind: string;
  prompt: number | null;
  /** The file that the event edited, or else the one that it read. */
  path: string | null;
  writes: number;
}

interface Turn {
  rows: Row[];
  /** Whether the turn made a selected edit or only others. It is null for a turn that edited nothing. */
  subject: 'selected' | 'other' | null;
}

/**
 * Finds the words of each turn that made a selected edit. A turn with no edits belongs with the next turn that has
 * some, as a discussion leads up to "yes", or else with the last such turn. Plans and memory in `agentFolders` count as
 * words too.
 */
export function findWordsBehind(store: Store, selected: number[], agentFolders: string[]): WordsBehind {
  const writes = "(kind = 'edit' OR EXISTS (SELECT 1 FROM edits WHERE event = row))";
  const rows = store.all<Row>(
    `WITH editing AS (SELECT session, inferred_session FROM events
       WHERE row IN (SELECT value FROM json_each(?)) AND ${writes})
     SELECT row, coalesce(session, inferred_session) AS session, kind, prompt, ${writes} AS writes,
       (SELECT path FROM paths WHERE id = coalesce((SELECT path FROM edits WHERE event = row), events.path)) AS path
     FROM events
     WHERE session IN (SELECT session FROM editing) OR inferred_session IN (SELECT inferred_session FROM editing)
     ORDER BY time, row`,
    JSON.stringify(selected),
  );
  const isSelected = new Set(selected);
  const isElsewhere = ({ row, path }: Row): boolean =>
    !isSelected.has(row) && path !== null && !agentFolders.some((folder) => pathWithin(folder, path) !== null);
  const subjectOf = (turn: Row[]): Turn['subject'] => {
    const edits = turn.filter((one) => one.writes);
    return edits.some(({ row }) => isSelected.has(row)) ? 'selected' : edits.some(isElsewhere) ? 'other' : null;
  };

  const found: WordsBehind = { removed: [], wordless: [], afterReply: [] };
  for (const session of groupBy(rows, (row) => row.session).values()) {
    const turns = splitIntoTurns(session).map((turn): Turn => ({ rows: turn, subject: subjectOf(turn) }));
    let next = turns.findLast(({ subject }) => subject)?.subject ?? null;
    for (const turn of turns.toReversed()) next = turn.subject ??= next;
    for (const [index, turn] of turns.entries()) {
      for (const one of turn.rows.filter(({ row }) => !isSelected.has(row))) {
        if (turn.subject === 'selected') found[isElsewhere(one) ? 'wordless' : 'removed'].push(one.row);
        else if (one.kind === 'prompt' && turns[index - 1]?.subject === 'selected') found.afterReply.push(one.row);
      }
    }
  }
  return found;
}

/** An event that names no prompt, as in an audit log, belongs to the latest turn. */
function splitIntoTurns(session: Row[]): Row[][] {
  let latest: number | string | null = null;
  const turnOf = ({ row, kind, prompt }: Row): typeof latest => {
    if (kind === 'prompt') latest = prompt ?? `row ${row}`;
    return prompt ?? latest;
  };
  return [...groupBy(session, turnOf).values()];
}
