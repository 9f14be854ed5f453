import { isLogOnly } from '../../model/activity.ts';
import { EVENT_SOURCES } from '../../model/event.ts';
import type { CoverageJson } from '../../model/json/activity.ts';
import { summarizeStore } from '../../store/coverage.ts';
import { maxBy, unique } from '../../util/collections.ts';
import { isoTime } from '../../util/json.ts';
import type { Scope, Session } from './scope.ts';

/** What an answer was drawn from. */
export type Coverage = CoverageJson;

export function measureCoverage(scope: Scope, sessions: Session[] = scope.sessions): Coverage {
  const { folders, auditLogs, damaged, unreadable } = summarizeStore(scope.snapshot.store, scope.snapshot.environment);
  const timed = sessions.filter((session) => session.timed);
  const [earliest, latest] = [maxBy(timed, ({ first }) => -first), maxBy(timed, ({ last }) => last)];
  return {
    scope: scope.kind,
    sessions: sessions.length,
    inferred: sessions.filter((session) => session.inferred).length,
    logOnly: sessions.filter(isLogOnly).length,
    sources: EVENT_SOURCES.filter((source) => sessions.some(({ sources }) => sources.includes(source))),
    trackedLogs: unique(sessions.flatMap(({ trackedLog }) => trackedLog ?? [])),
    searched: [...folders, ...auditLogs],
    elsewhere: scope.everySession.length - scope.sessions.length,
    skipped: damaged + unreadable,
    first: earliest ? isoTime(earliest.first) : null,
    last: latest ? isoTime(latest.last) : null,
  };
}
