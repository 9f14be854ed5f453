import type { AgentEvent } from '../model/event.ts';
import { makeCommandViewer } from '../sources/shown/command-views.ts';
import { type PastCall, ShownTexts } from '../sources/shown/shown-texts.ts';
import { findEvents, type StoredEvent } from '../store/events.ts';
import type { Store } from '../store/store.ts';

/**
 * An audit log can show that a session had looked at a file, but not what it saw there. So a later write of that whole
 * file is marked as a guess. The session's earlier events have to be in the store already.
 */
export function doubtOverwrites(store: Store, event: AgentEvent): AgentEvent {
  const { session, inferredSession, time, edits } = event;
  const filter = session !== null ? { session } : inferredSession !== null ? { inferredSession } : null;
  if (!filter || !edits.some(({ content }) => content.form === 'write' && !content.created)) return event;
  const earlier = findEvents(store, { ...filter, kinds: ['read', 'shell'], until: time });
  const shown = earlier.filter(({ id, outcome }) => id !== event.id && outcome !== 'denied');
  return { ...event, edits: new ShownTexts(shown.map(asPastCall)).compare(edits) };
}

function asPastCall({ kind, path: read, text, cwd, outcome }: StoredEvent): PastCall {
  if (kind === 'read')
    return (path) => ({ views: path === read && outcome !== 'failed' ? [{ extent: 'cut', lines: [] }] : [] });
  const viewsOf = makeCommandViewer({ command: text ?? '', cwd, output: null, succeeded: outcome !== 'failed' });
  return (path) => ({ views: viewsOf(path) });
}
