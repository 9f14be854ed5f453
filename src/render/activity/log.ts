import type { EventKind } from '../../model/event.ts';
import type { Scope } from '../../queries/activity/scope.ts';
import { isProbableStart } from '../../queries/activity/timeline.ts';
import type { Activity } from '../../store/activity.ts';
import { type Colour, paint, type Screen } from '../screen.ts';
import { oneLine, widthOf } from '../text.ts';
import { clock, day, isoTime } from '../time.ts';
import { agentLabel, excerpt, fileLabel, fitPath, ownerLabel } from './words.ts';

const KINDS: Record<EventKind, [word: string, colour: Colour | null]> = {
  prompt: ['prompt', 'bold'],
  instructions: ['loaded', 'cyan'],
  read: ['read', null],
  edit: ['edit', 'green'],
  shell: ['shell', 'blue'],
  subagent: ['subagent', 'magenta'],
  'subagent-stop': ['done', 'magenta'],
  tool: ['tool', 'dim'],
  stop: ['stop', 'dim'],
  gap: ['gap', 'yellow'],
};

/** Makes a function that gives an event's lines. On a terminal, each new day gets a heading; pipes get it on every line. */
export function logWriter(screen: Screen): (scope: Scope, event: Activity) => string[] {
  let lastDay = '';
  return (scope, event) => {
    const { kind, outcome, subagent, time, timed } = event;
    const [date, moment] = timed ? [day(time), clock(time)] : ['(no date) ', '--:--:--'];
    const heading = screen.terminal && date !== lastDay ? [paint(screen, 'bold', date)] : [];
    lastDay = date;
    const when = `${screen.terminal ? '' : `${date} `}${moment} ${ownerLabel(event).padEnd(9)} `;
    const [word, colour] = KINDS[kind];
    const what = `${word}${outcome === 'unknown' && kind !== 'gap' ? '?' : ''}`.padEnd(10);
    const refusal = outcome === 'denied' || outcome === 'failed' ? `${outcome.toUpperCase()} ` : '';
    const who = subagent ? `[${agentLabel(subagent)}] ` : '';
    const detail = detailOf(screen, scope, event, screen.width - widthOf(when + what + refusal + who));
    const parts = [
      paint(screen, 'dim', when),
      paint(screen, colour, what),
      paint(screen, 'red', refusal),
      paint(screen, 'magenta', who),
    ];
    return [...heading, (parts.join('') + paint(screen, kind === 'prompt' ? 'bold' : null, detail)).trimEnd()];
  };
}

export function eventJson(event: Activity): object {
  const { time, kind, session, subagent, path, outcome, id, timed, ended, inferredSession, prompt, tool, text, cwd } =
    event;
  return {
    time: isoTime(time),
    kind,
    session,
    subagent,
    path,
    outcome,
    id,
    timed,
    ended: ended === null ? null : isoTime(ended),
    inferredSession,
    prompt,
    tool,
    text,
    cwd,
    pathIsCut: event.pathIsCut,
    written: event.writes.map((write) => write.path),
    probable: isProbableStart(event),
    sources: event.sources,
  };
}

function detailOf(screen: Screen, scope: Scope, event: Activity, width: number): string {
  const { kind, path, pathIsCut, tool, text, writes } = event;
  const label = (file: string): string =>
    fileLabel({ path: file, name: scope.kind === 'machine' ? null : scope.nameOf(file), pathIsCut });
  const shorten = (words: string, room = width): string => (screen.terminal ? excerpt(words, room) : oneLine(words));
  if (isProbableStart(event)) return shorten('probably started (the log says "null null")');
  if (kind === 'read' || kind === 'edit' || kind === 'instructions') {
    return path === null ? shorten('(the log has no path)') : fitPath(screen, label(path), width);
  }
  if (kind === 'tool' || kind === 'gap')
    return shorten([tool, text, path && `in ${label(path)}`].filter(Boolean).join(' '));
  const [first] = writes;
  if (!first) return shorten(text ?? '');
  const written = ` → ${fitPath(screen, label(first.path), width / 2 - 6)}${writes.length > 1 ? ` +${writes.length - 1}` : ''}`;
  return shorten(text ?? '', width - widthOf(written)) + written;
}
