import type { Commit } from '../model/verdict.ts';
import { earliestEditAfter, lastEditId } from '../store/edits.ts';
import { readValue, WORKINGS, writeValue } from '../store/kv.ts';
import { BUILD } from '../util/build.ts';
import { entry } from '../util/collections.ts';
import { hashOf } from '../util/hash.ts';
import { perSnapshot, type RepoSnapshot } from './snapshot.ts';

interface Kept<Value> {
  build: string;
  /** The newest edit that the store held. */
  upTo: number;
  /** A print of whatever else the answer rests on. */
  state: number;
  value: Value;
}

const evidence = perSnapshot(({ store }) => ({ upTo: lastEditId(store), earliestSince: new Map<number, number>() }));

/** The answer that was kept to a `question` about a commit, unless edits from before that commit have arrived since. */
export function recallAnswer<Value>(
  snapshot: RepoSnapshot,
  commit: Commit,
  question: string,
  state = 0,
): Value | undefined {
  const kept = readValue<Kept<Value>>(snapshot.store, WORKINGS, keyOf(snapshot, commit, question));
  if (kept?.build !== BUILD || kept.state !== state) return undefined;
  const earliest = entry(evidence(snapshot).earliestSince, kept.upTo, () =>
    earliestEditAfter(snapshot.store, kept.upTo),
  );
  return earliest >= commit.committed + 1000 ? kept.value : undefined;
}

export function keepAnswer(snapshot: RepoSnapshot, commit: Commit, question: string, value: unknown, state = 0): void {
  const kept: Kept<unknown> = { build: BUILD, upTo: evidence(snapshot).upTo, state, value };
  writeValue(snapshot.store, WORKINGS, keyOf(snapshot, commit, question), kept);
}

function keyOf({ repository, isUser }: RepoSnapshot, { id, author, committer }: Commit, question: string): string {
  return `answer ${hashOf([repository.commonFolder, id, isUser(author), isUser(committer), question].join('\n'))}`;
}
