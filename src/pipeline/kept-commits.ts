import { historySettings } from '../git/history-settings.ts';
import { readCommits } from '../git/log.ts';
import type { Commit } from '../model/verdict.ts';
import { readSomeValues, WORKINGS, writeValues } from '../store/kv.ts';
import { BUILD } from '../util/build.ts';
import { hashOf } from '../util/hash.ts';
import { perSnapshot, type RepoSnapshot } from './snapshot.ts';

// biome-ignore format: in the order of `pack`
type Packed = [
  state: number, parents: string[], authorName: string, authorEmail: string, committerName: string,
  committerEmail: string, authored: number, committed: number, subject: string, trailers: string[],
];

/** What was kept of git's history holds as long as this is the same. Null when none of it is to be kept. */
export const historyState = perSnapshot(({ repository, config, store }): number | null => {
  const settings = store.persistent ? historySettings(repository, config) : null;
  return settings === null ? null : hashOf(BUILD + settings);
});

/** From earlier runs where possible, which spares a git process. */
export async function findCommits(
  snapshot: RepoSnapshot,
  ids: readonly string[],
  { keep = true } = {},
): Promise<Commit[]> {
  const state = historyState(snapshot);
  const notes = readSomeValues<Packed>(snapshot.store, WORKINGS, state === null ? [] : ids.map(keyOf));
  const [kept, missing]: [Commit[], string[]] = [[], []];
  for (const id of ids) {
    const packed = notes.get(keyOf(id));
    if (packed?.[0] === state) kept.push(unpack(id, packed));
    else missing.push(id);
  }
  const read = await readCommits(snapshot.repository, missing);
  if (keep) await keepCommits(snapshot, read);
  return [...kept, ...read];
}

export async function keepCommits(snapshot: RepoSnapshot, commits: readonly Commit[]): Promise<void> {
  const state = historyState(snapshot);
  if (state === null || commits.length === 0) return;
  const { redact } = await import('../sources/secrets/redact.ts');
  // A secret in a message would be a secret in the store.
  const harmless = commits.filter(({ subject, trailers }) =>
    [subject, ...trailers].every((text) => redact(text) === text),
  );
  writeValues(snapshot.store, WORKINGS, new Map(harmless.map((commit) => [keyOf(commit.id), pack(state, commit)])));
}

function keyOf(id: string): string {
  return `commit ${id}`;
}

function pack(state: number, { parents, author, committer, authored, committed, subject, trailers }: Commit): Packed {
  const people = [author.name, author.email, committer.name, committer.email] as const;
  return [state, parents, ...people, authored, committed, subject, trailers];
}

function unpack(id: string, packed: Packed): Commit {
  return {
    id,
    parents: packed[1],
    author: { name: packed[2], email: packed[3] },
    committer: { name: packed[4], email: packed[5] },
    authored: packed[6],
    committed: packed[7],
    subject: packed[8],
    trailers: packed[9],
  };
}
