import { isDeepStrictEqual } from 'node:util';
import { listBranchNames, setRef, writeCommit } from '../git/plumbing.ts';
import {
  fetchRefs,
  keepKnownCommits,
  listRemote,
  moveRemoteRef,
  type Remote,
  shownName,
} from '../git/remote/remotes.ts';
import { PUBLISHED, publisherId } from '../git/remote/team-refs.ts';
import type { PushResult } from '../model/sharing-results.ts';
import { listTeamEdits, type TeamFile } from '../model/team.ts';
import { skippedAgents } from '../snapshot/skipped-agents.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import { refIdOf } from '../snapshot/team/publications.ts';
import { REDACTION_VERSION } from '../sources/secrets/version.ts';
import { readValue, writeValue } from '../store/kv.ts';
import { ensureMachineId, readStoreMark, SHARING_TOPIC, type StoreMark, wasForgotten } from '../store/sharing.ts';
import { BUILD } from '../util/build.ts';
import { unique } from '../util/collections.ts';
import { UserError } from '../util/errors.ts';
import { sha256 } from '../util/sha256.ts';
import { collectChanges, periodOf } from './collect.ts';
import { mapEdits, mergeChanges, publisherOf, type ReadContents, readContents, writeContents } from './contents.ts';
import { applyPromptPolicy, type PromptPolicy } from './prompts.ts';
import { fetchedFolder } from './pull.ts';
import { countHoldings } from './tally.ts';
import { mergeTrailers } from './trailers.ts';

export interface PushOptions {
  prompts: PromptPolicy;
  dryRun: boolean;
  /** Git is waiting, so no branch is fetched, and older commits may be left for the next push. */
  inHook?: boolean;
}

/** What the last push from this clone to this remote dealt with. */
interface Progress extends StoreMark {
  /** The build and the skipped agents of that push. If either has changed, the same commits are described again. */
  version: string;
  commit: string | null;
  done: string[];
}

/** The user's ref as the remote has it, among the remote's other refs. */
interface RemoteState {
  ref: string;
  commit: string | null;
  refs: Map<string, string>;
}

/** Two clones on one machine share a ref, and may push at once. */
const ATTEMPTS = 3;
/** A hook starts no further batch of commits after this time. */
const HOOK_BUDGET_MS = 3000;

/** Brings the user's ref on the remote up to date. */
export function pushEvidence(snapshot: RepoSnapshot, remote: Remote, options: PushOptions): Promise<PushResult> {
  return retryWhileRefMoves(snapshot, remote, (state) => publish(snapshot, remote, state, options));
}

/** Deletes the user's ref for this machine from the remote. */
export function retractEvidence(snapshot: RepoSnapshot, remote: Remote, dryRun: boolean): Promise<PushResult> {
  return retryWhileRefMoves(snapshot, remote, async (state) => {
    if (!dryRun && !(await moveOwnRef(snapshot, remote, state, null))) return null;
    return { ...emptyResult(remote, state, dryRun), outcome: state.commit ? 'retracted' : 'absent' };
  });
}

/** Runs `work` again for as long as it returns null, which means that the ref moved meanwhile. */
async function retryWhileRefMoves(
  { repository, store, user }: RepoSnapshot,
  remote: Remote,
  work: (state: RemoteState) => Promise<PushResult | null>,
): Promise<PushResult> {
  if (!user.name && !user.email) throw new UserError('git does not know who you are', 'Set user.name and user.email.');
  if (!store.persistent)
    throw new UserError(`the store in ${store.folder} cannot be written`, 'See what `cc-blame doctor` says.');
  const ref = PUBLISHED + refIdOf(user, ensureMachineId(store));
  for (let tries = 0; tries < ATTEMPTS; tries++) {
    const refs = await listRemote(repository, remote, ['refs/heads/*', 'refs/tags/*', `${PUBLISHED}*`]);
    const result = await work({ ref, commit: refs.get(ref) ?? null, refs });
    if (result) return result;
  }
  throw new UserError(`${ref} keeps changing on ${shownName(remote)}`, 'Wait for your other pushes, then try again.');
}

async function publish(
  snapshot: RepoSnapshot,
  remote: Remote,
  state: RemoteState,
  { prompts, dryRun, inHook }: PushOptions,
): Promise<PushResult | null> {
  const { repository, store, user } = snapshot;
  const deadline = inHook ? Date.now() + HOOK_BUDGET_MS : Number.POSITIVE_INFINITY;
  const published = await readPublished(snapshot, remote, state);
  const manifest = typeof published.manifest === 'object' ? published.manifest : null;
  const mark = readStoreMark(store);
  const progressKey = sha256(`${repository.commonFolder} ${remote.address} ${state.ref}`);
  const progress = readValue<Progress>(store, SHARING_TOPIC, progressKey);
  // Under older rules, a secret may have gone out in a prompt or as a line's fingerprint.
  const isOutdated = manifest !== null && manifest.redaction < REDACTION_VERSION;
  const skipped = skippedAgents(snapshot.config);
  const version = [BUILD, ...skipped].join(' ');
  const canResume =
    !isOutdated &&
    manifest?.covers !== null &&
    progress?.version === version &&
    progress.commit === state.commit &&
    progress.forgotten === mark.forgotten;
  const collected = await collectChanges(snapshot, {
    tips: await findTips(snapshot, remote, state, inHook),
    done: new Set(canResume ? progress.done : []),
    lastEdit: canResume ? progress.lastEdit : 0,
    lastEvent: canResume ? progress.lastEvent : 0,
    paths: published.files.map(({ path }) => path),
    deadline,
    isDryRun: dryRun,
  });

  const retained = mapEdits(published.files, (edit, path) =>
    skipped.includes(edit.agent) || (mark.forgotten && wasForgotten(store, edit, path, snapshot.worktrees))
      ? null
      : edit,
  );
  const { files: merged, removed: promptsRemoved } = applyPromptPolicy(
    snapshot,
    mergeChanges(retained, collected.changes),
    retained,
    prompts,
  );
  // Published trailers and periods name no session, so `forget` cannot pick among them. After a `forget`, they are all
  // dropped and worked out again.
  const kept = mark.forgotten === (progress?.forgotten ?? '') ? manifest : null;
  const trailers = mergeTrailers(kept?.trailers ?? [], collected.trailers);
  const periods = [kept?.covers, kept?.covers && collected.postponed ? null : collected.period];
  const covers = periodOf(periods.flatMap((period) => (period ? [period.from, period.to] : [])));
  const { files, entries, dropped } = writeContents(user, merged, { covers, trailers });
  const isEmpty = entries.size === 0;
  const countEdits = (some: TeamFile[]): number => listTeamEdits(some.flatMap((file) => file.changes)).length;
  // Withdrawn evidence must not stay in the ref's history, so the ref then starts afresh. In every other case the new
  // commit has a parent, which lets git send only what is new.
  const hasForgotten =
    countEdits(retained) < countEdits(published.files) ||
    (!kept && !isDeepStrictEqual(manifest?.trailers, trailers.slice(0, manifest?.trailers.length)));
  const startsAfresh = isOutdated || promptsRemoved > 0 || hasForgotten || published.unreadable > 0;
  const base = startsAfresh || isEmpty ? new Map<string, string>() : published.entries;
  const sent = new Map([...entries].filter(([name, text]) => base.get(name) !== text));
  const gone = [...base.keys()].filter((name) => !entries.has(name)).map((name) => [name, null] as const);
  const isSame = isEmpty ? !state.commit : sent.size + gone.length === 0;

  if (!dryRun) {
    let commit = isEmpty ? null : state.commit;
    if (!isEmpty && !isSame) {
      commit = await writeCommit(repository, {
        parent: base.size ? state.commit : null,
        author: publisherOf(user),
        message: 'cc-blame evidence',
        files: new Map([...sent, ...gone]),
      });
    }
    if (!(await moveOwnRef(snapshot, remote, state, commit))) return null;
    writeValue(store, SHARING_TOPIC, progressKey, {
      ...mark,
      version,
      commit,
      done: collected.done,
    } satisfies Progress);
  }
  return {
    ...emptyResult(remote, state, dryRun),
    outcome: isEmpty ? (isSame ? 'absent' : 'retracted') : isSame ? 'unchanged' : 'published',
    holds: countHoldings(files),
    sent,
    promptsRemoved,
    dropped,
    postponed: collected.postponed,
  };
}

async function readPublished(
  { repository }: RepoSnapshot,
  remote: Remote,
  { ref, commit }: RemoteState,
): Promise<ReadContents> {
  const nothing: ReadContents = { files: [], entries: new Map(), manifest: 'invalid', unreadable: 0 };
  if (!commit) return nothing;
  const isHere = async (): Promise<boolean> => (await keepKnownCommits(repository, [commit])).length > 0;
  if (!(await isHere())) await fetchRefs(repository, remote, [ref], { whole: true });
  const contents = (await isHere()) ? await readContents(repository, commit) : nothing;
  if (contents.manifest !== 'newer') return contents;
  throw new UserError(`${ref} was written by a newer cc-blame`, 'Update cc-blame, or start again with --retract.');
}

/**
 * Finds the commits that the remote's branches and tags point at now. Remote-tracking branches would not do, because
 * they may name commits that the remote has dropped.
 */
async function findTips(
  { repository }: RepoSnapshot,
  remote: Remote,
  { refs }: RemoteState,
  inHook = false,
): Promise<string[]> {
  const theirs = [...refs].filter(([name]) => /^refs\/(?:heads|tags)\//.test(name));
  const ids = unique(theirs.map(([, id]) => id));
  const known = new Set(await keepKnownCommits(repository, ids));
  if (inHook || known.size === ids.length) return [...known];
  // A branch that others have pushed to still holds the user's commits, but git can see that only after fetching the
  // new commits.
  const followed = await listBranchNames(repository);
  const moved = theirs.filter(([name, id]) => !known.has(id) && followed.has(name.replace(/^refs\/heads\//, '')));
  if (moved.length === 0) return [...known];
  await fetchRefs(
    repository,
    remote,
    moved.map(([name]) => name),
  );
  return keepKnownCommits(repository, ids);
}

async function moveOwnRef(
  { repository }: RepoSnapshot,
  remote: Remote,
  state: RemoteState,
  to: string | null,
): Promise<boolean> {
  const { ref, commit: from } = state;
  if (from !== to && !(await moveRemoteRef(repository, remote, ref, { from, to }))) return false;
  await setRef(repository, fetchedFolder(remote) + publisherId({ name: ref }), to);
  return true;
}

function emptyResult(remote: Remote, { ref, refs }: RemoteState, dryRun: boolean): PushResult {
  const person = ref.slice(0, ref.lastIndexOf('-') + 1);
  return {
    remote: shownName(remote),
    ref,
    dryRun,
    outcome: 'absent',
    holds: countHoldings([]),
    sent: new Map(),
    promptsRemoved: 0,
    dropped: [],
    postponed: 0,
    otherRefs: [...refs.keys()].filter((name) => name !== ref && name.startsWith(person)),
  };
}
