import type { Amount, Selection } from '../../engine/index.ts';
import type { Screen } from '../terminal/screen.ts';
import { count, printable, shortPath, wrap } from '../text.ts';
import { dayAndMinute } from '../time.ts';

export function renderForgetting(screen: Screen, selection: Selection, { events, sessions }: Amount): string[] {
  const what = describe(screen, selection);
  if (!events) return wrap(`The store holds nothing ${what}.`, screen.width);
  const amount = count(events, 'event') + ('session' in selection ? '' : ` of ${count(sessions, 'session')}`);
  return wrap(`This removes ${amount} ${what} for good. Their lines will show git's author.`, screen.width);
}

export function renderForgotten(screen: Screen, { events }: Amount): string[] {
  const rest = 'Transcripts, audit logs and anything you pushed are as they were.';
  return wrap(`Forgot ${count(events, 'event')}. ${rest}`, screen.width);
}

function describe(screen: Screen, selection: Selection): string {
  if ('session' in selection) return `of session ${printable(selection.session)}`;
  if ('before' in selection) return `from before ${dayAndMinute(selection.before)}`;
  return `from ${selection.folders.map((folder) => shortPath(screen, folder)).join(', ')}`;
}
