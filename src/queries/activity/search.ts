import { logPaths, maxAge } from '../../git/log.ts';
import { outcomeOf } from '../../model/activity.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import { type Activity, findActivity } from '../../store/activity.ts';
import { groupBy, maxBy, unique } from '../../util/collections.ts';
import { earliestCommitAfter, endOfSecond } from '../../util/git-time.ts';
import type { Context, Request } from '../context.ts';
import { listEventWrites, mayHaveHappened } from './files.ts';
import { makeMatchAdder } from './grep.ts';
import { findLog, takeLatest } from './log.ts';
import { openScope, type Scope } from './scope.ts';

export interface SearchHit {
  event: Activity;
  /** The files of this repository that were written in the event's turn, from the event onwards. */
  files: string[];
  /** For each of `files`, the first commit in HEAD's history that changed the file after the turn wrote it. */
  commits: { id: string; subject: string }[];
}

/**
 * Finds the latest events with a prompt, reason or command that the reader may see and that holds every word. Oldest
 * first.
 */
export async function search(
  context: Context,
  { text, limit, ...request }: Request & { text: string; limit: number },
): Promise<{ hits: SearchHit[]; hasMore: boolean }> {
  const snapshot = await context.repoSnapshot(request, 'log');
  const scope = await openScope(snapshot, request.folder);
  const words = text.trim().split(/\s+/);
  const match = makeMatchAdder(snapshot, text.trim(), words);
  const includes = (event: Activity): boolean => scope.includes(event) && match(event).matches.length > 0;
  const holding = maxBy(words, ({ length }) => length);
  const found = findLog({ ...scope, includes }, { paths: [] }, { holding, limit: limit + 1 });
  return {
    hits: await addWhatFollowed(snapshot, scope, takeLatest(found, limit).map(match)),
    hasMore: found.length > limit,
  };
}

async function addWhatFollowed(snapshot: RepoSnapshot, scope: Scope, events: Activity[]): Promise<SearchHit[]> {
  const { store, repository, gate } = snapshot;
  const sessions = unique(events.flatMap(({ session }) => session ?? []));
  const writings = listEventWrites(findActivity(store, { sessions, textLength: 0 })).flatMap((writing) => {
    const name = scope.nameOf(writing.path);
    const counts = name && mayHaveHappened(outcomeOf(writing)) && !gate.withholds(writing.path);
    return counts ? { name, time: writing.event.time, turn: writing.event.prompt } : [];
  });
  const byTurn = groupBy(writings, ({ turn }) => turn);
  const followers = events.map(({ id, prompt, time }) =>
    (byTurn.get(prompt ?? id) ?? []).filter((writing) => writing.time >= time),
  );
  const names = unique(followers.flat().map(({ name }) => name));
  const since = maxAge(earliestCommitAfter(events[0]?.time ?? 0));
  const log = repository.head && names.length ? await logPaths(repository, repository.head, names, [since]) : [];
  log.sort((a, b) => a.authored - b.authored);
  return events.map((event, index) => {
    const lastWrites = new Map(followers[index]?.map(({ name, time }) => [name, time]));
    const commits = [...lastWrites].flatMap(
      ([name, time]) =>
        log.find(({ authored, files }) => endOfSecond(authored) > time && files.some(({ path }) => path === name)) ??
        [],
    );
    return {
      event,
      files: [...lastWrites.keys()],
      commits: unique(commits).map(({ id, subject }) => ({ id, subject })),
    };
  });
}
