import type { Activity, FileName } from '../../engine/index.ts';
import { agentById } from '../../model/agent.ts';
import { CLAUDE_CODE, type Subagent } from '../../model/event.ts';
import { type Colour, paint, type Screen } from '../terminal/screen.ts';
import { oneLine, printable, shortPath, shortSession, truncate, wrap } from '../text.ts';

/** Names a session. An inferred session is a guess, so it ends in `?`. Only agents other than Claude are named. */
export function nameSession({ id, inferred, agent }: { id: string; inferred: boolean; agent: string }): string {
  const name = agent === CLAUDE_CODE ? '' : `${oneLine(agentById(agent).name)} `;
  return name + shortSession(id) + (inferred ? '?' : '');
}

export function ownerLabel({
  session,
  inferredSession,
  agent,
}: Pick<Activity, 'session' | 'inferredSession' | 'agent'>): string {
  const id = session ?? inferredSession;
  return id === null ? '-' : nameSession({ id, inferred: session === null, agent });
}

/** Names a subagent by its type without the plugin's name, and by enough of its id to tell two of a type apart. */
export function agentLabel({ type, id }: Subagent): string {
  return oneLine(`${type?.split(':').at(-1) ?? 'subagent'} ${shortSession(id).slice(0, 5)}`);
}

export function fileLabel(screen: Screen, { path, name, pathIsCut }: FileName): string {
  return (name === null ? shortPath(screen, path) : printable(name || '.')) + (pathIsCut ? '…' : '');
}

/** Puts the user's or an agent's text on one printable line of at most `width` columns. */
export function fitOneLine(text: string, width: number): string {
  return truncate(oneLine(text.slice(0, 4 * width + 200)), width);
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  if (milliseconds < 950) return `${(milliseconds / 1000).toFixed(1)} s`;
  if (seconds < 100) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  if (minutes < 100) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ${minutes % 60} min` : `${Math.round(minutes / 1440)} days`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** Joins items as in "a, b and c". */
export function joinWithAnd(items: string[]): string {
  return items.length < 2 ? items.join('') : `${items.slice(0, -1).join(', ')} and ${items.at(-1)}`;
}

/** Wraps a sentence to the terminal's width. A pipe gets it on one line. */
export function wrapSentence(screen: Screen, text: string, colour: Colour | null = null): string[] {
  return (screen.terminal ? wrap(text, screen.width) : [text]).map((line) => paint(screen, colour, line));
}

/** Cuts the start off a path that is too wide for a terminal. A pipe gets the whole path. */
export function fitPath(screen: Screen, path: string, width: number): string {
  return screen.terminal ? truncate(path, Math.max(8, width), 'end') : path;
}
