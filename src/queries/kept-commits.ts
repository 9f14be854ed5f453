import { historySettings } from '../git/history-settings.ts';
import { readCommits } from '../git/log.ts';
import { BUILD } from '../model/build.ts';
import { printOf } from '../model/print.ts';
import type { Commit } from '../model/verdict.ts';
import { readSomeNotes, WORKINGS, writeNotes } from '../store/notes.ts';
import { oncePerProject, type Project } from './project.ts';

// biome-ignore format: in the order of `pack`
type Packed = [
  state: number, parents: string[], authorName: string, authorEmail: string, committerName: string,
  committerEmail: string, authored: number, committed: number, subject: string, credits: string[],
];

/** What was kept of git's history holds as long as this is the same. Null when none of it is to be kept. */
export const historyState = oncePerProject(({ repository, config, store }): number | null => {
  const settings = store.persistent ? historySettings(repository, config) : null;
  return settings === null ? null : printOf(BUILD + settings);
});

/** From earlier runs where possible, which spares a git process. */
export async function findCommits(project: Project, ids: readonly string[], { keep = true } = {}): Promise<Commit[]> {
  const state = historyState(project);
  const notes = readSomeNotes<Packed>(project.store, WORKINGS, state === null ? [] : ids.map(keyOf));
  const [kept, missing]: [Commit[], string[]] = [[], []];
  for (const id of ids) {
    const packed = notes.get(keyOf(id));
    if (packed?.[0] === state) kept.push(unpack(id, packed));
    else missing.push(id);
  }
  const read = await readCommits(project.repository, missing);
  if (keep) await keepCommits(project, read);
  return [...kept, ...read];
}

export async function keepCommits(project: Project, commits: readonly Commit[]): Promise<void> {
  const state = historyState(project);
  if (state === null || commits.length === 0) return;
  const { redact } = await import('../sources/redact.ts');
  // A secret in a message would be a secret in the store.
  const harmless = commits.filter(({ subject, credits }) =>
    [subject, ...credits].every((text) => redact(text) === text),
  );
  writeNotes(project.store, WORKINGS, new Map(harmless.map((commit) => [keyOf(commit.id), pack(state, commit)])));
}

function keyOf(id: string): string {
  return `commit ${id}`;
}

function pack(state: number, { parents, author, committer, authored, committed, subject, credits }: Commit): Packed {
  const people = [author.name, author.email, committer.name, committer.email] as const;
  return [state, parents, ...people, authored, committed, subject, credits];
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
    credits: packed[9],
  };
}
