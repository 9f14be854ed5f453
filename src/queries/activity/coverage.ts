import { isLogOnly } from '../../model/activity.ts';
import { EVENT_SOURCES, type EventSource } from '../../model/event.ts';
import { summarizeStore } from '../../store/coverage.ts';
import { unique } from '../../util/collections.ts';
import type { Scope, Session } from './scope.ts';

/** What an answer was drawn from. */
export interface Coverage {
  scope: Scope['kind'];
  sessions: number;
  /** How many of the sessions were inferred from the pauses in a log. */
  inferred: number;
  /** How many of the sessions are known only from an audit log. */
  logOnly: number;
  first: number | null;
  last: number | null;
  sources: EventSource[];
  trackedLogs: string[];
  /** Where evidence was looked for, and how many sessions lie out of scope. */
  searched: string[];
  elsewhere: number;
  /** Records that had to be skipped. */
  skipped: number;
}

export function measureCoverage(scope: Scope, sessions: Session[] = scope.sessions): Coverage {
  const { folders, auditLogs, damaged, unreadable } = summarizeStore(scope.snapshot.store, scope.snapshot.environment);
  const timed = sessions.filter((session) => session.timed);
  return {
    scope: scope.kind,
    sessions: sessions.length,
    inferred: sessions.filter((session) => session.inferred).length,
    logOnly: sessions.filter(isLogOnly).length,
    first: timed.length
      ? timed.reduce((first, session) => Math.min(first, session.first), Number.POSITIVE_INFINITY)
      : null,
    last: timed.length ? timed.reduce((last, session) => Math.max(last, session.last), 0) : null,
    sources: EVENT_SOURCES.filter((source) => sessions.some(({ sources }) => sources.includes(source))),
    trackedLogs: unique(sessions.flatMap(({ trackedLog }) => trackedLog ?? [])),
    searched: [...folders, ...auditLogs],
    elsewhere: scope.everySession.length - scope.sessions.length,
    skipped: damaged + unreadable,
  };
}
