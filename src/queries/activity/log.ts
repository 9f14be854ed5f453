import { homedir } from 'node:os';
import { entry } from '../../model/collections.ts';
import type { EventKind } from '../../model/event.ts';
import { canonicalPath } from '../../model/paths.ts';
import { type Activity, type ActivityFilter, findActivity } from '../../store/activity.ts';
import { literalPart, pathMatcher } from './globs.ts';
import { belongsTo, type Scope, type Session } from './scope.ts';

export interface LogQuery {
  session?: Session;
  since?: number;
  until?: number;
  kinds?: readonly EventKind[];
  /** An event has to match one of these globs. */
  paths: string[];
  /** How much of each prompt or command is wanted. */
  textLength?: number;
}

/** The events that a query asks for, oldest first. `only` narrows them down further. */
export function findLog(scope: Scope, query: LogQuery, only: Pick<ActivityFilter, 'after' | 'ids'> = {}): Activity[] {
  const { session, since, until, kinds, paths } = query;
  const textLength = paths.length ? undefined : query.textLength;
  const events = findActivity(scope.context.store, {
    sessions: session && [session.id],
    since,
    until,
    kinds,
    textLength,
    ...only,
  });
  const isInScope = session ? belongsTo(scope, session) : scope.includes;
  const tests = paths.map((pattern) => eventMatcher(scope, pattern));
  return events.filter((event) => isInScope(event) && (tests.length === 0 || tests.some((matches) => matches(event))));
}

/** An event touches a path when it reads, writes or searches it, or is a command that names it. */
function eventMatcher(scope: Scope, pattern: string): (event: Activity) => boolean {
  const test = pathMatcher(pattern, scope);
  const known = new Map<string, boolean>();
  const matches = (path: string): boolean => entry(known, path, () => test(path));
  const literal = literalPart(pattern);
  const fullPaths = [scope.root, scope.folder].map((folder) => canonicalPath(pattern, folder));
  return ({ kind, path, pathIsCut, writes, text, cwd }) => {
    if (path !== null && (matches(path) || (pathIsCut && fullPaths.some((full) => full.startsWith(path))))) return true;
    if (writes.some((write) => matches(write.path))) return true;
    if (kind !== 'shell' || literal === '' || !text?.includes(literal)) return false;
    const words = text.split(/[\s"'`;|&<>()=,]+/).filter((word) => word.includes(literal) && !word.includes('://'));
    return words.some((word) =>
      matches(
        canonicalPath(
          word.replace(/^(?:~|\$HOME)(?=\/)/, () => homedir()),
          cwd ?? scope.root,
        ),
      ),
    );
  };
}
