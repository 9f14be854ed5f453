import type { Outcome } from '../../model/event.ts';
import type { FileNameJson } from '../../model/json/activity.ts';
import type { Activity, Write } from '../../store/activity.ts';
import { groupBy } from '../../util/collections.ts';
import type { Scope } from './scope.ts';

/** A file, whichever checkout it was in. */
export type FileName = FileNameJson;

export interface EventWrite extends Write {
  event: Activity;
}

export function nameFile(scope: Scope, path: string, { pathIsCut }: Activity): FileName {
  return { path, name: scope.nameOf(path), pathIsCut };
}

/** Lists what the events wrote or tried to write, in order. */
export function listEventWrites(events: Activity[]): EventWrite[] {
  return events.flatMap((event) => event.writes.map((write) => ({ ...write, event })));
}

export function mayHaveHappened(outcome: Outcome): boolean {
  return outcome === 'ok' || outcome === 'unknown';
}

/** Groups items by file, across checkouts, in the order in which each file first appears. */
export function groupByFile<Item extends { path: string }>(scope: Scope, items: Item[]): [Item, ...Item[]][] {
  return [...groupBy(items, ({ path }) => scope.nameOf(path) ?? path).values()] as [Item, ...Item[]][];
}

export function hasPath(event: Activity): event is Activity & { path: string } {
  return event.path !== null;
}
