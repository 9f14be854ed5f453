import type { EditContent, FileEdit } from '../model/edit.ts';
import type { AgentEvent, EventSource } from '../model/event.ts';
import type { StoredEvent } from './events.ts';
import { OBSERVED_EXACTNESS } from './schema.ts';

export type EventReport = Omit<StoredEvent, 'row' | 'sources'>;

/** Where a stored event came from, as the table `events` has it, and how exact its edits are. */
export type Provenance = Record<'sources' | 'exactness', number> & Pick<StoredEvent, 'input'>;

const FORM_EXACTNESS: Record<EditContent['form'], number> = {
  touch: 1,
  command: 2,
  copy: 2,
  delete: 2,
  restore: 2,
  replace: 2,
  write: 2,
  patch: 3,
};
const SOURCE_TRUST: Record<EventSource, number> = { transcript: 3, hook: 2, 'audit-log': 0 };
const COPY_TRUST = 1;

/** Merges two reports of one event. Between different sources, their order makes no difference. */
export function mergeReports(stored: StoredEvent, seen: EventReport): EventReport {
  const [storedTrust, seenTrust] = [trustOf(stored), trustOf(seen)];
  const isPeer = seenTrust === storedTrust;
  // A file that is read again may correct its own report. A later repeat, or a second file, cannot overrule the first
  // report.
  const seenLeads = isPeer ? seen.input === stored.input && seen.time <= stored.time : seenTrust > storedTrust;
  const [main, other]: [EventReport, EventReport] = seenLeads ? [seen, stored] : [stored, seen];
  const clock = main.timed || !other.timed ? main : other;
  const place = main.path !== null && !(main.pathIsCut && other.path !== null && !other.pathIsCut) ? main : other;
  const session = main.session ?? other.session;
  // A session from the history of prompts stays a guess until a source names it.
  const isGuessed = stored.session !== null && stored.inferredSession !== null && seen.session === null && isPeer;
  return {
    ...main,
    time: isPeer && main.timed === other.timed ? Math.min(main.time, other.time) : clock.time,
    timed: clock.timed,
    ended: isPeer ? latest(main.ended, other.ended) : (main.ended ?? other.ended),
    outcome:
      main.outcome === 'unknown' || (isPeer && other === seen && seen.outcome === 'ok') ? other.outcome : main.outcome,
    session,
    inferredSession: session === null || isGuessed ? (main.inferredSession ?? other.inferredSession) : null,
    subagent: main.subagent ?? other.subagent,
    prompt: main.prompt ?? other.prompt,
    model: main.model ?? other.model,
    permissionMode: main.permissionMode ?? other.permissionMode,
    cwd: main.cwd ?? other.cwd,
    branch: main.branch ?? other.branch,
    tool: main.tool ?? other.tool,
    path: place.path,
    pathIsCut: place.pathIsCut,
    text: main.text ?? other.text,
  };
}

/**
 * Ranks a report's edits against those of another report, and the higher is kept. The digits say, from the highest:
 * whether the edits were seen on disk, whether the call finished, how exact their form is, and how far their source is
 * trusted.
 */
export function rankExactness(event: AgentEvent): number {
  const { edits, observed, outcome, source, kind } = event;
  // The recorder sees more of a shell command than the client does.
  const watched = observed ? (source === 'hook' && kind === 'shell' ? 2 : 1) : 0;
  const form = edits.reduce((best, edit) => Math.max(best, FORM_EXACTNESS[edit.content.form]), 0);
  return watched * OBSERVED_EXACTNESS + (outcome === 'unknown' ? 0 : 100) + form * 10 + trustOf(event);
}

/** Whether a report's edits, of this exactness, take the place of the stored ones. */
export function supersedes(seen: EventReport, exactness: number, old: Provenance): boolean {
  if (seen.source === 'hook') return exactness >= old.exactness;
  if (seen.input !== old.input) return exactness > old.exactness;
  // A finished call that is read again is replaced even by something less exact, so that a parser's fix stands.
  return exactness >= old.exactness || (seen.outcome !== 'unknown' && exactness % 10 === old.exactness % 10);
}

/** Whether an edit gives a file's whole new text, and nothing of what the agent had been shown there. */
export function isUncompared({ content }: FileEdit): boolean {
  return content.form === 'copy' || (content.form === 'write' && !content.created && !content.kept && !content.doubted);
}

export function isCompared(edit: FileEdit): boolean {
  return (
    edit.content.form === 'patch' || (edit.content.form === 'write' && !edit.content.created && !isUncompared(edit))
  );
}

/**
 * Takes from the `other` report the writes that were compared with the old text, where `kept` has only uncompared ones.
 * The recorder goes by a call's text where it cannot compare a file, and only the transcript knows what the agent had
 * been shown of that file. Returns null when `other` has nothing better.
 */
export function preferComparedWrites(kept: FileEdit[], other: FileEdit[]): FileEdit[] | null {
  const paths = new Set(kept.filter(isUncompared).map(({ path }) => path));
  const better = new Set(other.filter((edit) => paths.has(edit.path) && isCompared(edit)).map(({ path }) => path));
  if (better.size === 0) return null;
  return [...kept.filter(({ path }) => !better.has(path)), ...other.filter(({ path }) => better.has(path))];
}

function trustOf({ source, copied }: Pick<AgentEvent, 'source' | 'copied'>): number {
  return copied ? COPY_TRUST : SOURCE_TRUST[source];
}

function latest(a: number | null, b: number | null): number | null {
  return a === null || b === null ? (a ?? b) : Math.max(a, b);
}
