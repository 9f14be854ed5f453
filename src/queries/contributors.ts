import { type Contributor, contributorKey } from '../model/contributors.ts';
import type { Verdict } from '../model/verdict.ts';
import { eventById } from '../store/events.ts';
import { sessionById } from '../store/sessions.ts';
import type { Store } from '../store/store.ts';
import { groupBy, maxBy } from '../util/collections.ts';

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
