import { outcomeOf } from '../../model/activity.ts';
import type { Outcome } from '../../model/event.ts';
import type { FileUseJson, TurnJson } from '../../model/json/activity.ts';
import type { Activity } from '../../store/activity.ts';
import { reasonsOfEvent } from '../../store/reasons.ts';
import { getOrInsert, groupBy, unique } from '../../util/collections.ts';
import { baseName } from '../../util/paths.ts';
import type { SessionSurvival } from '../session/survival.ts';
import { groupByFile, hasPath, listEventWrites, nameFile } from './files.ts';
import type { Scope } from './scope.ts';
import { buildTimeline, type Timeline } from './timeline.ts';

/** A prompt and all that it caused. A source that keeps no prompts gives one turn with none. */
export interface Turn extends Omit<TurnJson, 'commands' | 'start' | 'end' | 'milliseconds' | 'subagents'> {
  commands: number;
  timeline: Timeline;
}

const BEST_FIRST: Outcome[] = ['ok', 'unknown', 'denied', 'failed'];

/** Describes each turn of a session, from its events, oldest first. */
export function describeTurns(scope: Scope, all: Activity[], commits: SessionSurvival['commits']): Turn[] {
  return groupTurns(all).map(({ number, events }) => {
    const ids = new Set(events.map(({ id }) => id));
    const holding = commits.filter((commit) => commit.events.some((id) => ids.has(id)));
    return { number, ...describeTurn(scope, events), commits: holding.map(({ id, subject }) => ({ id, subject })) };
  });
}

/** Divides one session's events, given oldest first, among its turns. */
export function groupTurns(events: Activity[]): { number: number | null; events: Activity[] }[] {
  const turns = new Map<string | null, Activity[]>();
  const prompts = new Set(events.filter(({ kind }) => kind === 'prompt').map(({ id }) => id));
  // Instructions are loaded a moment before the first prompt is recorded.
  const opening = events.find(({ kind }) => kind !== 'instructions');
  let current = opening?.kind === 'prompt' ? opening.id : null;
  for (const event of events) {
    const cause = event.prompt !== null && prompts.has(event.prompt) ? event.prompt : null;
    if (event.kind === 'prompt') current = cause ?? event.id;
    getOrInsert(turns, cause ?? current, () => []).push(event);
  }
  let count = 0;
  return [...turns].map(([prompt, own]) => ({ number: prompt === null ? null : ++count, events: own }));
}

function describeTurn(scope: Scope, events: Activity[]): Omit<Turn, 'number' | 'commits'> {
  const kinds = groupBy(events, ({ kind }) => kind);
  const said = (kinds.get('prompt') ?? []).map(({ text }) => text ?? '');
  const reasons = (kinds.get('prompt') ?? []).flatMap(({ id }) => reasonsOfEvent(scope.snapshot.store, id));
  const reads = groupBySubagent(kinds.get('read') ?? []).flatMap((own) => groupByFile(scope, own.filter(hasPath)));
  const writes = groupBySubagent(events).flatMap((own) => groupByFile(scope, listEventWrites(own)));
  const use = (path: string, event: Activity, outcomes: Outcome[]): FileUseJson => {
    const outcome = BEST_FIRST.find((best) => outcomes.includes(best)) ?? 'unknown';
    return {
      ...nameFile(scope, path, event),
      times: outcomes.filter((one) => one === outcome).length,
      subagent: event.subagent,
      outcome,
    };
  };
  return {
    prompt: said[0] ?? null,
    interjections: said.slice(1),
    summary: reasons.findLast(({ kind }) => kind === 'summary')?.text ?? null,
    permissionModes: unique(events.flatMap(({ permissionMode, subagent }) => (subagent ? [] : (permissionMode ?? [])))),
    instructions: groupByFile(scope, (kinds.get('instructions') ?? []).filter(hasPath)).map(([first]) =>
      nameFile(scope, first.path, first),
    ),
    reads: reads
      .sort(([a], [b]) => a.time - b.time || a.row - b.row)
      .map((all) => {
        const [{ path }, outcomes] = [all[0], all.map(({ outcome }) => outcome)];
        const named = said.length ? said.some((text) => mentionsFile(text, path)) : null;
        return { ...use(path, all[0], outcomes), named };
      }),
    writes: writes
      .sort(([a], [b]) => a.event.time - b.event.time || a.event.row - b.event.row)
      .map((all) => ({ ...use(all[0].path, all[0].event, all.map(outcomeOf)), deleted: all.at(-1)?.deleted ?? false })),
    commands: kinds.get('shell')?.length ?? 0,
    timeline: buildTimeline(events),
  };
}

function groupBySubagent(events: Activity[]): Activity[][] {
  return [...groupBy(events, ({ subagent }) => subagent?.id).values()];
}

/**
 * Tells whether a prompt mentions a file. A mention with folders must match those too: `lib/index.js` is not
 * `src/index.js`.
 */
function mentionsFile(prompt: string, path: string): boolean {
  const base = baseName(path).replace(/[^\w]/g, '\\$&');
  const mentions = prompt
    .replaceAll('\\', '/')
    .matchAll(new RegExp(`(?<![\\w./-])((?:[\\w.-]*/)*)${base}(?![\\w-]|\\.\\w)`, 'gi'));
  return [...mentions].some(([mention]) =>
    path.toLowerCase().endsWith(`/${mention.toLowerCase().replace(/^(?:\.{0,2}\/)+/, '')}`),
  );
}
