import { findPresentBlobs } from '../../git/blobs.ts';
import { isSamePerson } from '../../git/identity.ts';
import { isOff, isPartialClone } from '../../git/repository.ts';
import { unmarkId } from '../../model/checkpoint.ts';
import type { Edit } from '../../model/edit.ts';
import { newEvent } from '../../model/event.ts';
import type { Commit, Person, Verdict } from '../../model/verdict.ts';
import {
  findCheckpoint,
  openCheckpointStore,
  retireCheckpoint,
  type StoredCheckpoint,
} from '../../store/checkpoints.ts';
import { hasRecordedEdits } from '../../store/edits.ts';
import { StoreRebuilt } from '../../store/faults.ts';
import type { Store } from '../../store/store.ts';
import { hasTombstone, isForgotten } from '../../store/tombstones.ts';
import { getOrInsert, groupBy, unique } from '../../util/collections.ts';
import { count } from '../../util/numbers.ts';
import { skippedAgents } from '../skipped-agents.ts';
import { followMailmap, perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import { writersOf } from '../team/writers.ts';
import { checkpointFolderOf, type LocatedCheckpoint, locateCheckpoints } from './locate.ts';
import { unlessGitFails, warnOnce } from './warnings.ts';

export type Checkpoint = LocatedCheckpoint & StoredCheckpoint;

/** Entire's checkpoints of some commits, once they have been read. */
export interface Checkpoints {
  store: Store;
  /** False when some could not be read or kept, so that the next question may get another answer. */
  isComplete: boolean;
  /** Returns the checkpoints that the commit's own trailers name and that hold edits. */
  of: (commit: Commit) => Checkpoint[];
  /** Returns what a verdict says about where an edit comes from, or null when the edit must not be used. */
  describe: (edit: Edit, checkpoint: Checkpoint, commit: Commit) => Verdict['shared'];
}

const ANONYMOUS = { by: { name: 'Someone', email: '' }, isAnonymous: true } as const;

/**
 * The user's own record of a session outranks its copy in a checkpoint, and that copy must not bring back a forgotten
 * session.
 */
const isOwnSession = perSnapshot(
  ({ store }, session: string) => hasRecordedEdits(store, session) || hasTombstone(store, 'session', session, 0),
);

/** Reads the checkpoints that these commits name, unless they have been read before. Null when there are none. */
export async function loadCheckpoints(snapshot: RepoSnapshot, commits: readonly Commit[]): Promise<Checkpoints | null> {
  // Another process may have run `forget` since the last question.
  snapshot.store.memo.clear();
  const isOwn = ({ authors }: LocatedCheckpoint): boolean =>
    authors.length > 0 && authors.every(({ session }) => session !== null && isOwnSession(snapshot, session));
  const ids = unique(commits.flatMap(({ checkpoints = [] }) => checkpoints));
  const located = (await locateCheckpoints(snapshot, ids)).filter((checkpoint) => !isOwn(checkpoint));
  if (located.length === 0) return null;
  const folder = checkpointFolderOf(snapshot);
  const store = openCheckpointStore(snapshot.store, folder);
  const [byId, findOwner] = await Promise.all([
    readCheckpoints(snapshot, store, located),
    makeOwnerFinder(snapshot, commits, located),
  ]);
  const skipped = skippedAgents(snapshot.config);
  return {
    store,
    isComplete: store.isOnDisk() && located.every(({ id }) => byId.get(id)?.missing.length === 0),
    of: ({ checkpoints = [] }) =>
      checkpoints.flatMap((id) => byId.get(id) ?? []).filter(({ firstEdit }) => firstEdit !== null),
    describe(edit, checkpoint, commit) {
      const session = edit.session && unmarkId(edit.session);
      if (skipped.includes(edit.agent) || (session && isOwnSession(snapshot, session))) return null;
      const by = findOwner(checkpoint, session, commit);
      if (by && snapshot.isUser(by) && wasForgotten(snapshot, edit)) return null;
      return { ...(by ? { by } : ANONYMOUS), prompt: null, checkpoint: { id: checkpoint.id, folder } };
    },
  };
}

async function readCheckpoints(
  snapshot: RepoSnapshot,
  store: Store,
  located: readonly LocatedCheckpoint[],
): Promise<Map<string, Checkpoint>> {
  const read = async (): Promise<Map<string, Checkpoint>> => {
    await unlessGitFails(snapshot, retireRepaired(snapshot, store, located));
    const unread = located.filter((checkpoint) => !findCheckpoint(store, checkpoint));
    if (unread.length) await unlessGitFails(snapshot, ingest(snapshot, store, unread));
    return new Map(
      located.flatMap((checkpoint) => {
        const stored = findCheckpoint(store, checkpoint);
        return stored ? [[checkpoint.id, { ...checkpoint, ...stored }]] : [];
      }),
    );
  };
  // A store that is damaged, locked or full is rebuilt, or copied into memory.
  return read().catch((error: unknown) => {
    if (error instanceof StoreRebuilt || store.rescue(error)) return read();
    throw error;
  });
}

/** A checkpoint is read again once git has a file that it lacked at the last reading. */
async function retireRepaired(
  { repository }: RepoSnapshot,
  store: Store,
  located: readonly LocatedCheckpoint[],
): Promise<void> {
  const stored = located.flatMap((checkpoint) => findCheckpoint(store, checkpoint) ?? []);
  const ids = stored.flatMap(({ missing }) => missing);
  if (ids.length === 0) return;
  const present = await findPresentBlobs(repository, ids);
  for (const one of stored) if (one.missing.some((id) => present.has(id))) retireCheckpoint(store, one);
}

async function ingest(snapshot: RepoSnapshot, store: Store, unread: readonly LocatedCheckpoint[]): Promise<void> {
  const { repository, config, environment } = snapshot;
  const { ingestCheckpoints } = await import('../../ingest/checkpoints.ts');
  store.keepsReplies = !isOff(config, 'cc-blame.keepreplies');
  const mayLackBlobs = isPartialClone(config) && environment.variables.GIT_NO_LAZY_FETCH !== '0';
  const { faults, unfetched } = await ingestCheckpoints(repository, store, unread, mayLackBlobs);
  const [first, ...others] = faults;
  const more = others.length ? ` \`cc-blame doctor\` lists ${others.length} more.` : '';
  if (first) warnOnce(snapshot, `Entire’s checkpoint ${first[0]} was not read in full: ${first[1]}.${more}`);
  if (unfetched.length) {
    warnOnce(
      snapshot,
      `this partial clone lacks the logs of ${count(unfetched.length, 'checkpoint')} of Entire’s. ` +
        'With GIT_NO_LAZY_FETCH=0 in the environment, git fetches them.',
    );
  }
}

/** Makes a function that gives the commit's author or co-author, if that is who wrote a session into the checkpoint. */
async function makeOwnerFinder(
  snapshot: RepoSnapshot,
  commits: readonly Commit[],
  located: readonly LocatedCheckpoint[],
): Promise<(checkpoint: Checkpoint, session: string | null, commit: Commit) => Person | null> {
  const keyOf = ({ name, email }: Person): string => `${name} <${email}>`;
  const everyone = [
    ...located.flatMap(({ authors }) => authors.map(({ person }) => person)),
    ...commits.flatMap(writersOf),
  ];
  const people = [...groupBy(everyone, keyOf).values()].map(([person]) => person as Person);
  const mapped = await followMailmap(snapshot, people);
  const byKey = new Map(people.map((person, index) => [keyOf(person), mapped[index] ?? person]));
  const today = (person: Person): Person => getOrInsert(byKey, keyOf(person), () => person);
  return ({ authors }, session, commit) => {
    const ofSession = authors.filter((author) => author.session === session);
    const claimants = (ofSession.length ? ofSession : authors).map(({ person }) => today(person));
    const writers = claimants.length ? writersOf(commit).map(today) : [];
    return writers.find((writer) => claimants.every((claimant) => isSamePerson(claimant, writer))) ?? null;
  };
}

function wasForgotten({ store, worktrees }: RepoSnapshot, { event, time, path }: Edit): boolean {
  return [path, ...worktrees].some((place) =>
    isForgotten(store, newEvent({ id: unmarkId(event), kind: 'edit', source: 'transcript', time, path: place })),
  );
}
