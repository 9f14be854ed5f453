import { explainsCommit, isShortlyBefore, madeCommit } from '../attribution/commit-check.ts';
import { MAX_COMMAND_MS } from '../attribution/thresholds.ts';
import type { CacheKey } from '../cache/cache.ts';
import { evidenceKey } from '../cache/keys.ts';
import { refOfDelta } from '../git/change-refs.ts';
import { type LoggedCommit, readCommits } from '../git/log.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import type { Commit } from '../model/verdict.ts';
import { firstEventTime } from '../store/coverage.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEvents } from '../store/events.ts';
import { groupBy } from '../util/collections.ts';
import { endOfSecond } from '../util/git-time.ts';
import { attributeFiles, namesIn } from './attribute-files.ts';
import { findCandidates } from './evidence/candidates.ts';
import { knownCheckouts } from './evidence/checkouts.ts';
import { branchTips } from './history/cached-log.ts';
import type { FileLog } from './history/file-log.ts';
import type { RepoSnapshot } from './snapshot.ts';

/**
 * The ids of those commits that the user's evidence accounts for: an edit explains some line of some file, or a session
 * did nothing but make the commit.
 */
export async function checkCommits(snapshot: RepoSnapshot, log: FileLog, commits: Commit[]): Promise<Set<string>> {
  const { store, cache, repository } = snapshot;
  const passed = new Set(commits.filter((commit) => wasOnlyCommitted(snapshot, commit)).map(({ id }) => id));
  const first = firstEventTime(store);
  const open = commits.filter(({ id, committed }) => !passed.has(id) && endOfSecond(committed) > first);
  if (open.length === 0) return passed;
  const state = evidenceKey(snapshot, 'commit-check', log.tips, await branchTips(snapshot), knownCheckouts(snapshot));
  const keyOf = (id: string): CacheKey => [...state, id];
  const unknown = open.flatMap(({ id }) => {
    const cached = cache.get<boolean>(keyOf(id));
    if (cached) passed.add(id);
    return cached === undefined ? id : [];
  });

  const logged = await readCommits(repository, unknown, { withFiles: true });
  let waiting = await Promise.all(logged.map((commit) => editedFilesOf(snapshot, commit)));
  // Mostly the first file settles it.
  for (let count = 1; waiting.some((refs) => refs.length); count *= 4) {
    const batch = waiting.flatMap((refs) => refs.splice(0, count));
    const files = [...groupBy(batch, ({ path, oldPath }) => `${path}\0${oldPath}`).values()];
    const questions = files.map(async (asked) => ({ asked, edits: await findCandidates(snapshot, namesIn(asked)) }));
    for (const attributed of (await attributeFiles(snapshot, log, await Promise.all(questions))).flat())
      if (explainsCommit(attributed)) passed.add(attributed.change.ref.commit as string);
    waiting = waiting.filter(([next]) => next && !passed.has(next.commit ?? ''));
  }
  for (const id of unknown) cache.put(keyOf(id), passed.has(id));
  return passed;
}

/** What a commit did to the files that were edited shortly before it. Those with the fewest edits come first. */
async function editedFilesOf(snapshot: RepoSnapshot, commit: LoggedCommit): Promise<ChangeRef[]> {
  const all = await Promise.all(
    commit.files.map(async (file) => ({ file, edits: await findCandidates(snapshot, [file.path, file.oldPath]) })),
  );
  return all
    .filter(({ edits }) => edits.some((edit) => isShortlyBefore(edit, commit)))
    .sort((a, b) => a.edits.length - b.edits.length)
    .map(({ file }) => refOfDelta(commit.id, file));
}

/** Whether a session made the commit, as in "commit this for me", without having written or delegated anything. */
function wasOnlyCommitted({ store, isUser }: RepoSnapshot, commit: Commit): boolean {
  if (!isUser(commit.author)) return false;
  const around = { since: commit.authored - MAX_COMMAND_MS, until: endOfSecond(commit.authored) - 1 };
  const call = findEvents(store, { kinds: ['shell'], ...around }).findLast((one) => madeCommit(one, commit));
  if (!call?.session) return false;
  const earlier = findEvents(store, { session: call.session, kinds: ['edit', 'shell', 'subagent'], until: call.time });
  return earlier.every(({ kind, id }) => kind === 'shell' && editsOfEvent(store, id).length === 0);
}
