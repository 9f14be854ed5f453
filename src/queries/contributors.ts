import { ACTORS, type Actor, type Verdict } from '../model/verdict.ts';
import { eventById } from '../store/events.ts';
import { sessionById } from '../store/sessions.ts';
import type { Store } from '../store/store.ts';
import { concat, groupBy, maxBy } from '../util/collections.ts';

/** A person, a session or a tool. Guesses are kept apart from what is proven. */
export interface Contributor {
  /** Their latest. */
  verdict: Verdict;
  lines: number;
  /** For a session: the prompt behind its latest line, or else its title. */
  prompt: string | null;
}

export type ActorCounts = Record<Actor, number>;

/** The same for verdicts that name the same contributor. */
export function contributorKey({ actor, confidence, mine, author, session, edit, tool, shared }: Verdict): string {
  if (actor === 'human') return mine ? 'you' : `human ${author.name}`;
  if (actor === 'unknown' || actor === 'bot') return `${actor} ${tool}`;
  return `${actor} ${confidence} ${session ?? edit?.inferredSession ?? author.name} ${shared?.by.name}`;
}

/** Most lines first. `verdicts` has one item for each line. */
export function contributorsOf(store: Store, verdicts: readonly Verdict[]): Contributor[] {
  const contributors = [...groupBy(verdicts, contributorKey).values()].map((group): Contributor => {
    const verdict = maxBy(group, ({ time }) => time) as Verdict;
    return { verdict, lines: group.length, prompt: promptOf(store, verdict) };
  });
  return contributors.sort((a, b) => b.lines - a.lines || b.verdict.time - a.verdict.time);
}

export function promptOf(store: Store, { edit, shared, actor }: Verdict): string | null {
  if (!edit || actor === 'unknown') return shared?.prompt ?? null;
  return (
    (edit.prompt && eventById(store, edit.prompt)?.text) ||
    (edit.session && sessionById(store, edit.session)?.title) ||
    null
  );
}

export function countActors(verdicts: Iterable<Verdict>): ActorCounts {
  const counts = Object.fromEntries(ACTORS.map((actor) => [actor, 0])) as ActorCounts;
  for (const { actor } of verdicts) counts[actor]++;
  return counts;
}

export function verdictsOf(files: readonly { lines: readonly { verdict: Verdict }[] }[]): Verdict[] {
  return concat(files.map((file) => file.lines.map((line) => line.verdict)));
}
