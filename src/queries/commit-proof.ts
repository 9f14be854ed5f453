import { LONGEST_WAIT } from '../attribution/by-time.ts';
import { type Candidate, precedes } from '../attribution/change.ts';
import { UNMISTAKABLE } from '../attribution/distinctive.ts';
import { type LoggedCommit, readCommits } from '../git/log.ts';
import { groupBy } from '../model/collections.ts';
import type { Commit } from '../model/verdict.ts';
import { firstEventTime } from '../store/coverage.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEvents, type StoredEvent } from '../store/events.ts';
import { findCandidates } from './candidates.ts';
import { type ChangeRef, refOfDelta } from './changes.ts';
import type { AccountedChange } from './file-work.ts';
import { historyPrints } from './history-prints.ts';
import { keepAnswer, recallAnswer } from './kept-answers.ts';
import { oncePerProject, type Project } from './project.ts';

/**
 * What the user's evidence shows of a whole commit: nothing; or enough to overrule its trailers, because an edit explains
 * some line of some file, or Claude did nothing but make the commit.
 */
export type CommitProof = 'none' | 'explained';

const QUESTION = 'proof';
/** The state under which an answer is kept that no other commit can change. */
const FINAL = 0;
const LONGEST_COMMAND = 10 * 60_000;

const firstEvidence = oncePerProject(({ store }) => firstEventTime(store));

/** Looks through each commit's files until one is explained, in the history behind `tips`. */
export async function findCommitProofs(
  project: Project,
  tips: readonly string[],
  commits: readonly Commit[],
  accountFor: (files: ChangeRef[][]) => Promise<AccountedChange[]>,
): Promise<Map<string, CommitProof>> {
  const proofs = new Map<string, CommitProof>(commits.map(({ id }) => [id, 'none']));
  for (const commit of commits) if (wasOnlyCommitted(project, commit)) proofs.set(commit.id, 'explained');
  const inRange = commits.filter(
    (commit) => proofs.get(commit.id) === 'none' && commit.committed + 1000 > firstEvidence(project),
  );
  const recall = (wanted: Commit[], stateOf: (commit: Commit) => number): Commit[] =>
    wanted.filter((commit) => {
      const kept = recallAnswer<CommitProof>(project, commit, QUESTION, stateOf(commit));
      if (kept) proofs.set(commit.id, kept);
      return !kept;
    });
  const notFinal = recall(inRange, () => FINAL);
  if (notFinal.length === 0) return proofs;
  const historyUntil = await historyPrints(project, tips, firstEvidence(project) - 1000);
  const historyOf = ({ authored, committed }: Commit): number =>
    historyUntil(Math.max(authored, committed) + LONGEST_WAIT);
  const unsettled = recall(notFinal, historyOf);
  const logged = await readCommits(
    project.repository,
    unsettled.map(({ id }) => id),
    { withFiles: true },
  );
  let open = await Promise.all(logged.map((commit) => listSuspects(project, commit)));
  // Short of unmistakable text, it takes the commits around this one to say which of them an edit landed in.
  const provisional = new Set(open.flatMap(([first]) => first?.commit ?? []));
  // Mostly the first file settles it.
  for (let count = 1; open.some((refs) => refs.length); count *= 4) {
    const batch = open.flatMap((refs) => refs.splice(0, count));
    const files = groupBy(batch, ({ path, oldPath }) => `${path}\0${oldPath}`);
    for (const { change, account } of await accountFor([...files.values()])) {
      const { latest, proof } = account.explanation;
      const id = change.ref.commit as string;
      if (proof >= UNMISTAKABLE) provisional.delete(id);
      if (change.byUser ? latest : proof >= UNMISTAKABLE) proofs.set(id, 'explained');
    }
    open = open.filter(([next]) => proofs.get(next?.commit ?? '') === 'none');
  }
  project.store.batch(() => {
    for (const commit of unsettled) {
      const state = provisional.has(commit.id) ? historyOf(commit) : FINAL;
      keepAnswer(project, commit, QUESTION, proofs.get(commit.id), state);
    }
  });
  return proofs;
}

/** What a commit did to the files that were edited shortly before it. Those with the shortest history come first. */
async function listSuspects(project: Project, { id, files, authored, committed }: LoggedCommit): Promise<ChangeRef[]> {
  const isNear = (edit: Candidate): boolean => precedes(edit, committed) && edit.time > authored - LONGEST_WAIT;
  const all = await Promise.all(
    files.map(async (file) => ({ file, edits: await findCandidates(project, [file.path, file.oldPath]) })),
  );
  return all
    .filter(({ edits }) => edits.some(isNear))
    .sort((a, b) => a.edits.length - b.edits.length)
    .map(({ file }) => refOfDelta(id, file));
}

/** Whether a session made the commit, as in "commit this for me", without having written or delegated anything. */
function wasOnlyCommitted({ store, isUser }: Project, { author, authored }: Commit): boolean {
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
