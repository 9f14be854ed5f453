import { LONGEST_WAIT } from '../attribution/by-time.ts';
import { precedes } from '../attribution/change.ts';
import { UNMISTAKABLE } from '../attribution/distinctive.ts';
import { FileHistory } from '../attribution/history.ts';
import { readBlobs } from '../git/blobs.ts';
import { readCommits } from '../git/log.ts';
import { chunks } from '../model/collections.ts';
import type { Commit } from '../model/verdict.ts';
import { firstEventTime } from '../store/coverage.ts';
import { editsOfEvent } from '../store/edits.ts';
import { findEvents, type StoredEvent } from '../store/events.ts';
import { findCandidates } from './candidates.ts';
import { refOfDelta } from './changes.ts';
import { keepAnswer, recallAnswer } from './kept-answers.ts';
import { LoadedChange, Texts } from './loaded-change.ts';
import { oncePerProject, type Project } from './project.ts';

/**
 * What the user's evidence shows of a whole commit: nothing; or enough to overrule its trailers, because an edit explains
 * some line of some file, or Claude did nothing but make the commit.
 */
export type CommitProof = 'none' | 'explained';

const QUESTION = 'proof';
const FILES_AT_ONCE = 8;
const LONGEST_COMMAND = 10 * 60_000;

const firstEvidence = oncePerProject(({ store }) => firstEventTime(store));

/** Looks through each commit's files until one is explained. */
export async function findCommitProofs(
  project: Project,
  commits: readonly Commit[],
): Promise<Map<string, CommitProof>> {
  const proofs = new Map<string, CommitProof>(commits.map(({ id }) => [id, 'none']));
  for (const commit of commits) if (wasOnlyCommitted(project, commit)) proofs.set(commit.id, 'explained');
  const inRange = commits.filter(
    (commit) => proofs.get(commit.id) === 'none' && commit.committed + 1000 > firstEvidence(project),
  );
  const unsettled = inRange.filter((commit) => {
    const kept = recallAnswer<CommitProof>(project, commit, QUESTION);
    if (kept) proofs.set(commit.id, kept);
    return !kept;
  });
  const logged = await readCommits(
    project.repository,
    unsettled.map(({ id }) => id),
    { withFiles: true },
  );
  const files = await Promise.all(
    logged.flatMap((commit) =>
      commit.files.map(async (file) => {
        const edits = await findCandidates(project, [file.path, file.oldPath]);
        const isNear = (edit: (typeof edits)[number]): boolean =>
          precedes(edit, commit.committed) && edit.time > commit.authored - LONGEST_WAIT;
        return { commit, ref: refOfDelta(commit.id, file), edits: edits.filter(isNear) };
      }),
    ),
  );
  let open = files.filter(({ edits }) => edits.length);
  while (open.length) {
    const batch = [...new Set(open.map(({ commit }) => commit))].flatMap(
      (commit) =>
        chunks(
          open.filter((file) => file.commit === commit),
          FILES_AT_ONCE,
        )[0] ?? [],
    );
    const names = batch.flatMap(({ ref }) => [ref.before, ref.after]).filter((name) => name !== null);
    const texts = new Texts().add(names, await readBlobs(project.repository, names));
    for (const { commit, ref, edits } of batch) {
      if (proofs.get(commit.id) === 'explained') continue;
      const change = new LoadedChange(project, ref, commit, texts);
      const { latest, proof } = new FileHistory(ref.path, [change], edits).accountOf(change).explanation;
      if (change.byUser ? latest : proof >= UNMISTAKABLE) proofs.set(commit.id, 'explained');
    }
    open = open.filter((file) => proofs.get(file.commit.id) === 'none' && !batch.includes(file));
  }
  project.store.batch(() => {
    for (const commit of unsettled) keepAnswer(project, commit, QUESTION, proofs.get(commit.id));
  });
  return proofs;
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
