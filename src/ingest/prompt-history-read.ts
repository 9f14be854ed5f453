import { newEvent } from '../model/event.ts';
import { readPromptHistory, type TypedPrompt } from '../sources/agents/claude-code/prompt-history.ts';
import { findOwners } from '../sources/audit/active-sessions.ts';
import { eventById } from '../store/events.ts';
import {
  findLinesSince,
  HISTORY_ID_PREFIX,
  hasOwnPrompts,
  type LoggedLine,
  setOwner,
} from '../store/prompt-history.ts';
import { saveEvents } from '../store/save.ts';
import { claimSourceFile, saveSourceFile } from '../store/source-files.ts';
import type { Store } from '../store/store.ts';
import { hasTombstone } from '../store/tombstones.ts';
import { getOrInsert } from '../util/collections.ts';
import { messageOf } from '../util/errors.ts';
import { sha256 } from '../util/sha256.ts';

type Warn = (message: string) => void;

/** How far before the first line the sessions are followed, to learn which of them were active then. */
const LEAD_MS = 24 * 60 * 60_000;

/**
 * Gives audit lines from `since` on a session and a prompt from the histories in `files`. Call it inside a transaction.
 */
export function explainLines(store: Store, files: string[], since: number, warn: Warn): void {
  const history = files.flatMap((file) => readHistory(store, file, since - LEAD_MS, warn));
  if (history.length === 0) return;
  const onRecord = new Map<string, boolean>();
  const turns = new Map<string, string | null>();
  for (const [line, prompts] of findOwners(findLinesSince(store, since - LEAD_MS), history)) {
    const latest = prompts.at(-1) as TypedPrompt;
    const session = line.session ?? latest.session;
    if (!line.isUnexplained || hasTombstone(store, 'session', latest.session, line.time)) continue;
    // If a transcript or the recorder has a session's prompts, it has the session's calls too.
    if (session !== null && getOrInsert(onRecord, session, () => hasOwnPrompts(store, session))) continue;
    const prompt = getOrInsert(turns, `${latest.time} ${session} ${line.prompt}`, () =>
      saveTurn(store, prompts, line, session),
    );
    setOwner(store, line.row, session, prompt);
  }
}

/**
 * Saves the last of a session's `prompts` and returns its id. If that prompt was forgotten, the line's own prompt id is
 * returned.
 */
function saveTurn(
  store: Store,
  prompts: readonly TypedPrompt[],
  line: LoggedLine,
  session: string | null,
): string | null {
  const latest = prompts.at(-1) as TypedPrompt;
  // A reply such as "yes" needs the prompts before it. Without a session, those could be any session's.
  const earlier = session === null || line.prompt !== null ? [] : prompts.slice(0, -1);
  for (const prompt of earlier.reverse()) {
    if (eventById(store, idOf(prompt))) break;
    savePrompt(store, prompt, idOf(prompt), line, session);
  }
  const id = line.prompt ?? idOf(latest);
  if (!eventById(store, id)) savePrompt(store, latest, id, line, session);
  return eventById(store, id) ? id : line.prompt;
}

function idOf({ session, project, time }: TypedPrompt): string {
  return HISTORY_ID_PREFIX + sha256(`${session ?? project} ${time}`).slice(0, 20);
}

function savePrompt(store: Store, prompt: TypedPrompt, id: string, line: LoggedLine, session: string | null): void {
  const { time, project: cwd, text } = prompt;
  const place = { session, inferredSession: line.inferredSession, cwd, prompt: id };
  saveEvents(store, [newEvent({ id, kind: 'prompt', source: 'audit-log', outcome: 'ok', time, text, ...place })], null);
}

function readHistory(store: Store, file: string, since: number, warn: Warn): TypedPrompt[] {
  const known = claimSourceFile(store, 'history', file);
  const report = (damaged: number, fault: string | null): void => {
    const note = fault && `skipped ${file}: ${fault}.`;
    if (note && note !== known.note) warn(note);
    // Older lines are not parsed again, so the count of damaged lines must not drop.
    saveSourceFile(store, { ...known, damaged: Math.max(damaged, known.damaged), note });
  };
  try {
    const { prompts, damaged, isForeign } = readPromptHistory(file, since);
    report(isForeign ? 0 : damaged, isForeign ? 'its format is not known' : null);
    return prompts;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    report(0, `it cannot be read (${messageOf(error)})`);
    return [];
  }
}
