import type { Coverage, SessionSummary } from '../../engine/index.ts';
import type { SessionSummaryJson } from '../../model/json/activity.ts';
import { pick } from '../../util/collections.ts';
import { isoTime } from '../../util/json.ts';
import { count } from '../../util/numbers.ts';
import { paint, type Screen } from '../terminal/screen.ts';
import { widthOf } from '../terminal/width.ts';
import { joinParts, oneLine, shortPath } from '../text.ts';
import { clock, dayAndMinute } from '../time.ts';
import { fileLabel, fitOneLine, formatDuration, nameSession } from './words.ts';

const MIN_INDENT = 10;

/** Renders what each session was about, and below that when and where it ran and what it wrote. */
export function renderSessionList(screen: Screen, scope: Coverage['scope'], sessions: SessionSummary[]): string[] {
  const indent = ' '.repeat(sessions.reduce((most, one) => Math.max(most, nameSession(one).length + 1), MIN_INDENT));
  const room = screen.width - indent.length;
  return sessions.flatMap((session) => {
    const place = scope === 'machine' && session.folders[0] ? shortPath(screen, session.folders[0]) : null;
    const span = describeSpan(session, screen.width < 100);
    const branch = session.branch && `branch ${oneLine(session.branch)}`;
    const facts = fitOneLine(joinParts(' · ', span, describePromptCount(session), place, branch), room);
    const title =
      session.title === null ? paint(screen, 'dim', '(no title or prompt known)') : fitOneLine(session.title, room);
    const isBeside = room - widthOf(facts) >= 50;
    const written = describeWrittenFiles(screen, session, isBeside ? room - widthOf(facts) - 3 : room);
    const details = isBeside ? [`${facts} · ${written}`] : [facts, written];
    return [
      paint(screen, 'yellow', nameSession(session).padEnd(indent.length)) + title,
      ...details.map((line) => indent + paint(screen, 'dim', line)),
    ];
  });
}

export function describeSpan({ first, last, timed }: SessionSummary, isBrief = false): string {
  if (!timed) return 'no times known';
  const [from, to] = [dayAndMinute(first), dayAndMinute(last)];
  const end = from.slice(0, 10) === to.slice(0, 10) ? clock(last).slice(0, 5) : to;
  return `${from}${from === to || isBrief ? '' : ` to ${end}`} (${formatDuration(last - first)})`;
}

export function describePromptCount({ prompts }: SessionSummary): string | null {
  return prompts === null ? null : count(prompts, 'prompt');
}

export function sessionJson(session: SessionSummary): SessionSummaryJson {
  return {
    ...pick(session, 'id', 'agent', 'inferred', 'title', 'branch'),
    start: session.timed ? isoTime(session.first) : null,
    end: session.timed ? isoTime(session.last) : null,
    ...pick(session, 'prompts', 'sources', 'folders', 'trackedLog', 'written'),
  };
}

/** Names as many of the files that a session wrote as fit in `room` columns. */
function describeWrittenFiles(screen: Screen, { written, prompts }: SessionSummary, room: number): string {
  if (written.length === 0) return prompts === null ? 'no writes logged' : 'no writes recorded';
  const start = `wrote ${count(written.length, 'file')}: `;
  const labels = written.slice(0, 20).map((file) => fileLabel(screen, file));
  const fitsWhole = written.length <= 20 && widthOf(start + labels.join(', ')) <= room;
  const names = fitsWhole ? labels : labels.map((label) => label.replace(/.*\/(?=.)/, ''));
  return fitOneLine(start + names.join(', '), room);
}
