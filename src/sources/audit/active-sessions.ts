// This file works out which session made a logged call, going by when and where prompts were typed.
import { groupBy } from '../../util/collections.ts';
import { pathWithin } from '../../util/paths.ts';
import type { TypedPrompt } from '../agents/claude-code/prompt-history.ts';
import { IDLE_GAP_MS } from './reader.ts';

export interface LoggedCall {
  time: number;
  /** The session that the log names, or the start of its id. */
  session: string | null;
  /** The file that the call names, or else its working folder. */
  place: string | null;
  isEdit: boolean;
}

interface ActiveSession {
  /** The session's prompts so far, oldest first. */
  prompts: TypedPrompt[];
  project: string;
  /** The time of the session's last prompt, or of the last call that it can have made. */
  lastSign: number;
  /** The time of the session's next entry in the history. */
  nextEntry: number;
  /** In this turn, a call in the session's project has been assigned to the session. */
  isWorking: boolean;
}

/** A session that has been silent for this long, when another starts work in its project, is taken to have finished. */
const FINISHED_AFTER_MS = 10 * 60_000;
/** A log keeps whole seconds. */
const SECOND_MS = 1000;

/**
 * Yields each call that only one session can have made, with that session's prompts up to the call. The history does
 * not say when a turn ends, so a session counts as active until it is closed, or until the log has long been silent.
 */
export function* findOwners<Call extends LoggedCall>(
  calls: readonly Call[],
  history: readonly TypedPrompt[],
): Generator<[Call, readonly TypedPrompt[]]> {
  const entries = history.toSorted((a, b) => a.time - b.time);
  const keyOf = ({ session, project }: TypedPrompt): string => session ?? project;
  const waiting = groupBy(entries.toReversed(), keyOf);
  const [known, active] = [new Map<string, ActiveSession>(), new Set<ActiveSession>()];
  const enter = (entry: TypedPrompt): void => {
    const { project, time } = entry;
    const own = known.get(keyOf(entry)) ?? { prompts: [], project, lastSign: 0, nextEntry: 0, isWorking: false };
    const later = waiting.get(keyOf(entry)) ?? [];
    later.pop();
    known.set(keyOf(entry), own);
    active.delete(own);
    if (entry.text === null) return;
    for (const other of active) {
      const isOpen = time - other.lastSign <= FINISHED_AFTER_MS || other.nextEntry - time <= IDLE_GAP_MS;
      if (time - other.lastSign > IDLE_GAP_MS || (!isOpen && overlap(other.project, project))) active.delete(other);
    }
    own.prompts.push(entry);
    active.add(
      Object.assign(own, { project, lastSign: time, nextEntry: later.at(-1)?.time ?? Infinity, isWorking: false }),
    );
  };

  let next = 0;
  for (const call of calls) {
    for (let entry = entries[next]; entry && entry.time < call.time + SECOND_MS; entry = entries[++next]) enter(entry);
    for (const session of active) if (call.time - session.lastSign > IDLE_GAP_MS) active.delete(session);
    const { possible, owner } = chooseAmong([...active], call);
    for (const session of possible) session.lastSign = Math.max(session.lastSign, call.time);
    if (!owner) continue;
    owner.isWorking = true;
    yield [call, owner.prompts];
  }
}

function chooseAmong(
  active: ActiveSession[],
  { session, place, isEdit }: LoggedCall,
): { possible: ActiveSession[]; owner?: ActiveSession } {
  const alone = (possible: ActiveSession[]): ReturnType<typeof chooseAmong> => ({
    possible,
    owner: possible.length === 1 ? possible[0] : undefined,
  });
  if (session !== null) return alone(active.filter(({ prompts }) => prompts[0]?.session?.startsWith(session)));
  const around = active.filter(({ project }) => place !== null && pathWithin(project, place) !== null);
  // A session in a subfolder works in the rest of the project too.
  if (around.length) return alone(active.filter((one) => around.some(({ project }) => overlap(project, one.project))));
  // Sessions that are run by a script or an editor type no prompts, so an edit elsewhere may be theirs.
  return !isEdit && active.length === 1 && active[0]?.isWorking ? alone(active) : { possible: [] };
}

function overlap(one: string, other: string): boolean {
  return pathWithin(one, other) !== null || pathWithin(other, one) !== null;
}
