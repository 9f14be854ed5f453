import { listInstructionFiles } from '../../git/working-tree/instruction-files.ts';
import { CLAUDE_CODE } from '../../model/event.ts';
import type { SessionJson } from '../../model/json/activity.ts';
import type { Activity } from '../../store/activity.ts';
import { pathWithin } from '../../util/paths.ts';
import { mayHaveHappened } from './files.ts';
import type { Scope, Session } from './scope.ts';

/** The repository's instruction files, by whether they entered a session's context. */
export type InstructionUse = NonNullable<SessionJson['instructions']>;

/**
 * Sorts the repository's instruction files by whether the session loaded them. Returns null for a session that did not
 * run in this repository, or is not Claude Code's.
 */
export async function findInstructionUse(
  scope: Scope,
  session: Session,
  events: Activity[],
): Promise<InstructionUse | null> {
  // Other agents follow other files, and do not record which.
  if (session.agent !== CLAUDE_CODE) return null;
  const { repository } = scope.snapshot;
  const namesOf = (paths: (string | null)[]): string[] =>
    paths.flatMap((path) => (path === null ? [] : (scope.nameOf(path) ?? [])));
  const starts = namesOf(session.folders);
  const visited = [...starts, ...namesOf(events.map(({ path }) => path))];
  if (!repository || (session.folders.length ? starts : visited).length === 0) return null;

  const loads = events.filter(({ kind }) => kind === 'instructions');
  const reads = events.filter(({ kind, outcome }) => kind === 'read' && mayHaveHappened(outcome));
  const entered = new Set(namesOf([...loads, ...reads].map(({ path }) => path)));
  const firstCall = events.find(({ tool }) => tool !== null)?.time ?? Number.POSITIVE_INFINITY;
  // Some clients record the files that are loaded along the way, but not those loaded at the start.
  const recordsAll = session.sources.includes('hook') || loads.some(({ time }) => time < firstCall);

  const use: InstructionUse = { entered: [], neverEntered: [], unknown: [] };
  for (const name of await listInstructionFiles(repository, session.last)) {
    const folder = name.replace(/(?:^|\/)(?:\.claude\/.*|[^/]*)$/, '');
    // Claude Code loads a folder's instructions only once it works there.
    const wasInReach = visited.some((place) => pathWithin(folder, place) !== null);
    const isRecorded = recordsAll || (loads.length > 0 && pathWithin(folder, starts[0] ?? '') === null);
    if (entered.has(name)) use.entered.push(name);
    else use[isRecorded || !wasInReach ? 'neverEntered' : 'unknown'].push(name);
  }
  return use;
}
