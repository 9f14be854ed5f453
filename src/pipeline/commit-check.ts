import { type Candidate, precedes } from '../attribution/change.ts';
import { MAX_COMMIT_DELAY_MS, UNMISTAKABLE } from '../attribution/thresholds.ts';
import { type LoggedCommit, readCommits } from '../git/log.ts';
import type { Commit } from '../model/verdict.ts';
import { firstEventTime } from '../store/coverage.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEvents, type StoredEvent } from '../store/events.ts';
import { groupBy } from '../util/collections.ts';
import { type ChangeRef, refOfDelta } from './change-ref.ts';
import { findCandidates } from './evidence/candidates.ts';
import type { AccountedChange } from './file-work.ts';
import { historyPrints } from './history-prints.ts';
import { keepAnswer, recallAnswer } from './kept-answers.ts';
import { perSnapshot, type RepoSnapshot } from './snapshot.ts';

/**
 * What the user's evidence shows of a whole commit: nothing; or enough to overrule its trailers, because an edit explains
 * some line of some file, or Claude did nothing but make the commit.
 */
export type CommitProof = 'none' | 'explained';

const QUESTION = 'proof';
/** The state under which an answer is kept that no other commit can change. */
const FINAL = 0;
const LONGEST_COMMAND = 10 * 60_000;

const firstEvidence = perSnapshot(({ store }) => firstEventTime(store));

/** Looks through each commit's files until one is explained, in the history behind `tips`. */
export async function findCommitProofs(
  snapshot: RepoSnapshot,
  tips: readonly string[],
  commits: readonly Commit[],
  accountFor: (files: ChangeRef[][]) => Promise<AccountedChange[]>,
): Promise<Map<string, CommitProof>> {
  const proofs = new Map<string, CommitProof>(commits.map(({ id }) => [id, 'none']));
  for (const commit of commits) if (wasOnlyCommitted(snapshot, commit)) proofs.set(commit.id, 'explained');
  const inRange = commits.filter(
    (commit) => proofs.get(commit.id) === 'none' && commit.committed + 1000 > firstEvidence(snapshot),
  );
  const recall = (wanted: Commit[], stateOf: (commit: Commit) => number): Commit[] =>
    wanted.filter((commit) => {
      const kept = recallAnswer<CommitProof>(snapshot, commit, QUESTION, stateOf(commit));
      if (kept) proofs.set(commit.id, kept);
      return !kept;
    });
  const notFinal = recall(inRange, () => FINAL);
  if (notFinal.length === 0) return proofs;
  const historyUntil = await historyPrints(snapshot, tips, firstEvidence(snapshot) - 1000);
  const historyOf = ({ authored, committed }: Commit): number =>
    historyUntil(Math.max(authored, committed) + MAX_COMMIT_DELAY_MS);
  const unsettled = recall(notFinal, historyOf);
  const logged = await readCommits(
    snapshot.repository,
    unsettled.map(({ id }) => id),
    { withFiles: true },
  );
  let open = await Promise.all(logged.map((commit) => listSuspects(snapshot, commit)));
  // Short of unmistakable text, it takes the commits around this one to say which of them an edit landed in.
  const provisional = new Set(open.flatMap(([first]) => first?.commit ?? []));
  // Mostly the first file settles it.
  for (let count = 1; open.some((refs) => refs.length); count *= 4) {
    const batch = open.flatMap((refs) => refs.splice(0, count));
    const files = groupBy(batch, ({ path, oldPath }) => `${path}\0${oldPath}`);
    for (const { change, account } of await accountFor([...files.values()])) {
      const { latest, matchedWeight } = account.matches;
      const id = change.ref.commit as string;
      if (matchedWeight >= UNMISTAKABLE) provisional.delete(id);
      if (change.byUser ? latest : matchedWeight >= UNMISTAKABLE) proofs.set(id, 'explained');
    }
    open = open.filter(([next]) => proofs.get(next?.commit ?? '') === 'none');
  }
  snapshot.store.batch(() => {
    for (const commit of unsettled) {
      const state = provisional.has(commit.id) ? historyOf(commit) : FINAL;
      keepAnswer(snapshot, commit, QUESTION, proofs.get(commit.id), state);
    }
  });
  return proofs;
}

/** What a commit did to the files that were edited shortly before it. Those with the shortest history come first. */
async function listSuspects(
  snapshot: RepoSnapshot,
  { id, files, authored, committed }: LoggedCommit,
): Promise<ChangeRef[]> {
  const isNear = (edit: Candidate): boolean => precedes(edit, committed) && edit.time > authored - MAX_COMMIT_DELAY_MS;
  const all = await Promise.all(
    files.map(async (file) => ({ file, edits: await findCandidates(snapshot, [file.path, file.oldPath]) })),
  );
  return all
    .filter(({ edits }) => edits.some(isNear))
    .sort((a, b) => a.edits.length - b.edits.length)
    .map(({ file }) => refOfDelta(id, file));
}

/** Whether a session made the commit, as in "commit this for me", without having written or delegated anything. */
function wasOnlyCommitted({ store, isUser }: RepoSnapshot, { author, authored }: Commit): boolean {
  if (!isUser(author)) return false;
  const calls = findEvents(store, { kinds: ['shell'], since: authored - LONGEST_COMMAND, until: authored + 999 });
  const call = calls.findLast(
    ({ text, ended }) => /\bgit\b.*\bcommit\b/.test(text ?? '') && (ended ?? authored) >= authored,
  );
  if (!call?.session) return false;
  const mayWrite = (event: StoredEvent): boolean => event.kind !== 'shell' || editsOfEvent(store, event.id).length > 0;
  return !findEvents(store, { session: call.session, kinds: ['edit', 'shell', 'subagent'], until: call.time }).some(
    mayWrite,
  );
}
