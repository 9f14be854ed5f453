import { readBlobs } from '../../git/blobs.ts';
import { findTexts } from '../../git/grep.ts';
import { isSamePerson } from '../../git/identity.ts';
import type { TeamRef } from '../../git/remote/team-refs.ts';
import type { Repository } from '../../git/repository.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import { NO_MATCHES, newestOf, type TeamEvidence, type TeamMatch } from '../../model/team.ts';
import type { Commit } from '../../model/verdict.ts';
import {
  explainKey,
  type GitAiNote,
  isNamed,
  MAX_NOTE_BYTES,
  mapLinesToAuthors,
  type NotedAgent,
  type NotedLines,
  readGitAiNote,
} from '../../sources/team/git-ai-note.ts';
import { chunks, getOrInsert, groupBy } from '../../util/collections.ts';
import { splitLines } from '../../util/text.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { parsePerson, writersOf } from './writers.ts';

const COMMITS_AT_ONCE = 1000;
const LIMITS = { each: MAX_NOTE_BYTES, total: 16 * MAX_NOTE_BYTES };
const CLAUDE = /^claude(?:[-_ ]?code)?$/i;
const UNNAMED_TOOL = 'AI';

/** Loads what git-ai's notes say about these commits. */
export async function loadNotes(
  { repository }: RepoSnapshot,
  refs: readonly TeamRef[],
  commits: readonly Commit[],
  changes: readonly ChangeRef[],
): Promise<TeamEvidence[]> {
  const notes = new Map<string, GitAiNote>();
  for (const batch of chunks(commits, COMMITS_AT_ONCE)) {
    const namesOf = ({ id }: Commit): string[] =>
      refs.flatMap((ref) => fanOuts(id).map((path) => `${ref.commit}:${path}`));
    const blobs = await readBlobs(repository, batch.flatMap(namesOf), LIMITS);
    for (const commit of batch) {
      const [bytes] = namesOf(commit).flatMap((name) => blobs.get(name) ?? []);
      const note = bytes && readGitAiNote(bytes);
      if (note?.size) notes.set(commit.id, note);
    }
  }
  await explainKeys(
    repository,
    refs,
    changes.flatMap(({ commit, path }) => notes.get(commit ?? '')?.get(path) ?? []),
  );
  const matchesIn: TeamEvidence['matchesIn'] = ({ commit, path, after }) => {
    const entries = notes.get(commit.id)?.get(path);
    const matches = new Map<number, TeamMatch>();
    const byAgent = new Map<NotedAgent, TeamMatch>();
    for (const [index, author] of entries ? mapLinesToAuthors(entries, splitLines(after).length) : []) {
      if (author !== 'human')
        matches.set(
          index,
          getOrInsert(byAgent, author, () => matchOf(author, commit)),
        );
    }
    return { ...NO_MATCHES, added: matches, last: newestOf(matches.values()) };
  };
  const hasNote = ({ id }: Commit): boolean => notes.has(id);
  return notes.size ? [{ matchesIn, coversAuthor: hasNote, clears: hasNote }] : [];
}

/** git-ai may describe a session in one note alone, and give only its key in those of later commits. */
async function explainKeys(repository: Repository, refs: readonly TeamRef[], entries: NotedLines[]): Promise<void> {
  const unnamed = entries.filter((one) => !isNamed(one));
  const byKey = groupBy(unnamed, ({ author }) => (author as NotedAgent).key);
  if (byKey.size === 0) return;
  // In quotes, a key is found only where a note's JSON describes it.
  const quoted = (key: string): string => JSON.stringify(key);
  const places = await findTexts(
    repository,
    refs.map(({ commit }) => commit),
    [...byKey.keys()].map(quoted),
  );
  const blobs = await readBlobs(repository, places.values(), LIMITS);
  for (const [key, group] of byKey) {
    const bytes = blobs.get(places.get(quoted(key)) ?? '');
    const author = bytes && explainKey(bytes, key);
    if (author) for (const one of group) one.author = author;
  }
}

/** Git splits a notes tree into more folders as it grows, and one tree may hold several depths. */
function fanOuts(id: string): string[] {
  return [0, 2, 4, 6].map((split) => id.slice(0, split).replace(/../g, '$&/') + id.slice(split));
}

function matchOf({ tool, session, model, person }: NotedAgent, commit: Commit): TeamMatch {
  const named = person === null ? commit.author : parsePerson(person);
  const by = writersOf(commit).find((writer) => isSamePerson(writer, named)) ?? (named.name ? named : commit.author);
  const isClaude = CLAUDE.test(tool ?? '');
  return {
    actor: isClaude ? 'claude' : 'bot',
    // git-ai fills gaps by nearness in time and place, and its notes do not say which lines those are.
    confidence: 'likely',
    session,
    subagent: null,
    model,
    tool: isClaude ? null : (tool ?? UNNAMED_TOOL),
    shared: { by, prompt: null, isNote: true },
    time: null,
  };
}
