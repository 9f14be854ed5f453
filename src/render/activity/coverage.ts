import type { Coverage } from '../../engine/index.ts';
import type { EventSource } from '../../model/event.ts';
import { count, grouped } from '../../util/numbers.ts';
import type { Screen } from '../terminal/screen.ts';
import { joinParts, printable, shortPath } from '../text.ts';
import { day } from '../time.ts';
import { joinWithAnd, wrapSentence } from './words.ts';

const SOURCES: Record<EventSource, string> = {
  transcript: 'transcripts',
  hook: 'the recorder',
  'audit-log': 'an audit log',
};
const PLACES: Record<Coverage['scope'], string> = {
  repository: 'in this repository',
  folder: 'in this folder',
  machine: 'on this machine',
};

export const LOG_LIMITS =
  'A log shows only what its hook logs: usually no prompts or commands, and not whether a call was allowed (?).';

/** Says which sessions an answer covers, and what its sources cannot know. */
export function renderCoverage(screen: Screen, coverage: Coverage, place = ` ${PLACES[coverage.scope]}`): string[] {
  const { sessions, inferred, logOnly, trackedLogs, skipped } = coverage;
  if (sessions === 0) return renderNoSessions(screen, coverage);
  const sentences = [
    `Covers ${count(sessions, 'session')}${place}, ${describeExtent(coverage)}.`,
    logOnly > 0 && logOnly < sessions && `Only the log knows of ${grouped(logOnly)} of them.`,
    logOnly > 0 && LOG_LIMITS,
    inferred > 0 && 'Sessions with a ? are inferred from its pauses.',
    trackedLogs.length > 0 &&
      `Git tracks ${printable(joinWithAnd(trackedLogs))}, so the sessions there may be a colleague's.`,
    skipped > 0 && `${count(skipped, 'record')} could not be read; see \`cc-blame doctor\`.`,
  ];
  return wrapSentence(screen, joinParts(' ', ...sentences), 'dim');
}

/** Returns a text such as "2026-03-01 to 2026-03-04, from transcripts". */
export function describeExtent({ first, last, sources }: Coverage): string {
  const days = first === null || last === null ? ['no dates known'] : [...new Set([day(first), day(last)])];
  return `${days.join(' to ')}, ${describeSources(sources)}`;
}

export function describeSources(sources: EventSource[]): string {
  return `from ${joinWithAnd(sources.map((source) => SOURCES[source]))}`;
}

function renderNoSessions(screen: Screen, { scope, searched, elsewhere }: Coverage): string[] {
  const next = elsewhere
    ? `Add --all for the ${count(elsewhere, 'session')} elsewhere.`
    : 'Set CLAUDE_CONFIG_DIR if Claude Code keeps its data elsewhere, or name a log with --audit-log.';
  const places = joinWithAnd(searched.map((place) => shortPath(screen, place)));
  return wrapSentence(screen, `No session is known ${PLACES[scope]}. Searched ${places}. ${next}`, 'dim');
}
