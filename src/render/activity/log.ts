import type { Activity, LogEvents } from '../../engine/index.ts';
import { isProbableStart } from '../../model/activity.ts';
import type { EventKind } from '../../model/event.ts';
import type { EventJson } from '../../model/json/activity.ts';
import { getOrInsert } from '../../util/collections.ts';
import { isoTime } from '../../util/json.ts';
import { type Colour, paint, type Screen } from '../terminal/screen.ts';
import { widthOf } from '../terminal/width.ts';
import { joinParts, oneLine } from '../text.ts';
import { clock, day } from '../time.ts';
import { agentLabel, fileLabel, fitOneLine, fitPath, ownerLabel } from './words.ts';

const KINDS: Record<EventKind, { word: string; colour: Colour | null }> = {
  prompt: { word: 'prompt', colour: 'bold' },
  instructions: { word: 'loaded', colour: 'cyan' },
  read: { word: 'read', colour: null },
  edit: { word: 'edit', colour: 'green' },
  shell: { word: 'shell', colour: 'blue' },
  subagent: { word: 'subagent', colour: 'magenta' },
  'subagent-stop': { word: 'done', colour: 'magenta' },
  tool: { word: 'tool', colour: 'dim' },
  stop: { word: 'stop', colour: 'dim' },
  gap: { word: 'gap', colour: 'yellow' },
};

const localTime = cacheByMinute((time) => `${day(time)} ${clock(time)}`);
const utcTime = cacheByMinute((time) => isoTime(time).slice(0, -1));

/**
 * Makes a function that renders events as lines. On a terminal each day gets a heading, and in a pipe every line has
 * its day.
 */
export function createLogRenderer(screen: Screen): (names: LogEvents['names'], events: Activity[]) => string[] {
  const [owners, files] = [new Map<string | null, string>(), new Map<string, string>()];
  let lastDay = '';
  let ownerWidth = 9;
  const ownerOf = (event: Activity): string =>
    getOrInsert(owners, event.session ?? event.inferredSession, () => ownerLabel(event));
  const renderEvent = (names: LogEvents['names'], event: Activity): string[] => {
    const { kind, outcome, subagent, pathIsCut } = event;
    const stamp = event.timed ? localTime(event.time) : '(no date)  --:--:--';
    const owner = ownerOf(event).padEnd(ownerWidth);
    const when = `${screen.terminal ? stamp.slice(11) : stamp} ${owner} `;
    const [match] = event.matches ?? [];
    const { word, colour } = match && match.kind !== kind ? { word: match.kind, colour: null } : KINDS[kind];
    const what = (outcome === 'unknown' && kind !== 'gap' ? `${word}?` : word).padEnd(10);
    const refusal = outcome === 'denied' || outcome === 'failed' ? `${outcome.toUpperCase()} ` : '';
    const who = subagent ? `[${agentLabel(subagent)}] ` : '';
    const label = (path: string): string =>
      getOrInsert(files, path, () => fileLabel(screen, { path, name: names.get(path) ?? null, pathIsCut: false })) +
      (pathIsCut ? '…' : '');
    const detail = describeEvent(
      screen,
      event,
      label,
      screen.width - when.length - what.length - refusal.length - widthOf(who),
    );
    const start =
      paint(screen, 'dim', when) +
      paint(screen, colour, what) +
      paint(screen, 'red', refusal) +
      paint(screen, 'magenta', who);
    const line = detail ? start + paint(screen, kind === 'prompt' ? 'bold' : null, detail) : start.trimEnd();
    if (!screen.terminal || stamp.slice(0, 10) === lastDay) return [line];
    lastDay = stamp.slice(0, 10);
    return [paint(screen, 'bold', lastDay.trim()), line];
  };
  return (names, events) => {
    for (const event of events) ownerWidth = Math.max(ownerWidth, ownerOf(event).length);
    return events.flatMap((event) => renderEvent(names, event));
  };
}

export function eventJson(event: Activity): EventJson {
  const { time, kind, session, subagent, path, outcome, id, timed, ended, inferredSession, prompt, tool, text, cwd } =
    event;
  return {
    time: `${utcTime(time)}Z`,
    kind,
    agent: event.agent,
    session,
    subagent,
    path,
    outcome,
    id,
    timed,
    ended: ended === null ? null : `${utcTime(ended)}Z`,
    inferredSession,
    prompt,
    tool,
    text,
    cwd,
    pathIsCut: event.pathIsCut,
    written: event.writes.map((write) => write.path),
    probable: isProbableStart(event),
    sources: event.sources,
    matches: event.matches ?? null,
  };
}

function describeEvent(screen: Screen, event: Activity, label: (path: string) => string, width: number): string {
  const { path, tool, writes } = event;
  const [match] = event.matches ?? [];
  const { kind, text } = match ?? event;
  const shorten = (words: string, room = width): string => (screen.terminal ? fitOneLine(words, room) : oneLine(words));
  if (isProbableStart(event)) return shorten('probably started (the log says "null null")');
  if (kind === 'read' || kind === 'edit' || kind === 'instructions') {
    return path === null ? shorten('(the log has no path)') : fitPath(screen, label(path), width);
  }
  if (kind === 'tool' || kind === 'gap') return shorten(joinParts(' ', tool, text, path && `in ${label(path)}`));
  const [first] = writes;
  if (!first) return shorten(text ?? '');
  const written = ` → ${fitPath(screen, label(first.path), width / 2 - 6)}${writes.length > 1 ? ` +${writes.length - 1}` : ''}`;
  return shorten(text ?? '', width - widthOf(written)) + written;
}

/**
 * Caches a time format that ends in seconds for each minute. On a long log, formatting dates would otherwise take more
 * time than all the rest.
 */
function cacheByMinute(format: (time: number) => string): (time: number) => string {
  const starts = new Map<number, string>();
  return (time) => {
    const minute = Math.floor(time / 60_000);
    const second = Math.floor(time / 1000) - 60 * minute;
    return getOrInsert(starts, minute, () => format(time).slice(0, -2)) + (second < 10 ? `0${second}` : second);
  };
}
