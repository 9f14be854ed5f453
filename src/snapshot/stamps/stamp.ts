// A record holds a finished answer. Its stamp tells whether all that the answer rests on is still as it was.
import { isPartialClone } from '../../git/repository.ts';
import { readMergeHeads } from '../../git/working-tree/files.ts';
import { pathsEditedAfter } from '../../store/edits.ts';
import { type EvidenceMark, earliestChangeSince } from '../../store/revisions.ts';
import { machineId } from '../../store/sharing.ts';
import { unique } from '../../util/collections.ts';
import { stampOf, statIfThere } from '../../util/fs.ts';
import { hashOf } from '../../util/hash.ts';
import { baseName } from '../../util/paths.ts';
import { knownCheckouts } from '../evidence/checkouts.ts';
import { evidenceSince, recorderGaps } from '../evidence/own-context.ts';
import { findRecordedPaths } from '../evidence/recorded-paths.ts';
import { vanishedNames } from '../evidence/vanished-names.ts';
import { folded } from '../folding.ts';
import { settingsOf } from '../history/cached-log.ts';
import { readHeadMove } from '../history/head-move.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';
import type { Inputs } from './inputs.ts';

const SETTINGS =
  /^(?:cc-blame|mailmap|blame|diff|filter|user|author)\.|^core\.(?:ignorecase|precomposeunicode|autocrlf|eol|symlinks)$/;

export interface Stamp {
  /** The commit whose history counted. */
  tip: string;
  mark: EvidenceMark;
  inputs: Inputs;
  /** A hash of the settings, and of the state of `inputs` outside the store and that history. */
  state: number;
  /** A hash of the other local branches, if they were read. */
  branches: number | null;
}

/** What has happened since a stamp was made, when none of it can have changed a verdict on its commits. */
export interface Progress {
  /** The whole answer still stands, if the file's text is the same. */
  isCurrent: boolean;
  /** A commit that the tip descends from, in which the file is as it was at the stamp's tip. */
  base: string;
  /** The file is the same at the tip as at `base`. */
  isSameAtTip: boolean;
  /** The commits since. */
  newCommits: ReadonlySet<string>;
}

/**
 * Tells whether records can be kept. That takes a store on disk, no merge in progress, and a complete history in which
 * a commit's id determines its past.
 */
export const keepsRecords = perSnapshot(
  (snapshot) =>
    snapshot.store.persistent &&
    settingsOf(snapshot) !== null &&
    !isPartialClone(snapshot.config) &&
    readMergeHeads(snapshot.repository).length === 0,
);

/** Describes the present state of an answer's inputs. Returns null when the answer must not be recorded. */
export async function makeStamp(snapshot: RepoSnapshot, tip: string, inputs: Inputs): Promise<Stamp | null> {
  const files = unique(inputs.files);
  const wasSavedMeanwhile = files.some((file) => (statIfThere(file)?.ctimeMs ?? 0) >= snapshot.openedAt);
  if (inputs.isVolatile || wasSavedMeanwhile || !keepsRecords(snapshot)) return null;
  const kept = { ...inputs, files };
  const branches = inputs.readsBranches ? hashBranches(snapshot, tip, tip) : null;
  return { tip, mark: snapshot.mark, inputs: kept, state: await hashState(snapshot, kept), branches };
}

/**
 * Returns what has happened since the stamp was made, or null when a verdict on one of its commits may be different
 * now.
 */
export async function checkStamp(snapshot: RepoSnapshot, stamp: Stamp, tip: string): Promise<Progress | null> {
  const { names, until, uncommittedUntil, contestedUntil, readsOtherFiles } = stamp.inputs;
  const changedFrom = earliestChange(snapshot, ...stamp.mark);
  if (changedFrom < until || !keepsRecords(snapshot)) return null;
  if (stamp.branches !== null && stamp.branches !== hashBranches(snapshot, stamp.tip, tip)) return null;
  const [move, state] = await Promise.all([readHeadMove(snapshot, stamp.tip, tip), hashState(snapshot, stamp.inputs)]);
  if (!move || state !== stamp.state) return null;
  const touching = move.commits.filter(({ paths }) => names.some((name) => paths.has(name)));
  // A commit competes for the edits of its time, whichever branch it came from.
  if (touching.some(({ isNew, time }) => !isNew || time < until || time <= contestedUntil)) return null;
  if (readsOtherFiles && move.commits.some(({ time }) => time < until)) return null;
  const isUncommittedCurrent = uncommittedUntil === null || (stamp.tip === tip && changedFrom >= uncommittedUntil);
  const isSameAtTip = touching.length === 0 && move.base !== null;
  return {
    isSameAtTip,
    isCurrent: isSameAtTip && isUncommittedCurrent && !wasEdited(snapshot, stamp),
    base: move.oldBase,
    newCommits: move.newCommits,
  };
}

/** Whether an edit since the stamp may be one to the file or to a folder above it. */
function wasEdited(snapshot: RepoSnapshot, { mark: [, edit], inputs }: Stamp): boolean {
  const edited = namesEditedAfter(snapshot, edit);
  if (edited.size === 0) return false;
  const parts = [...snapshot.worktrees.map(baseName), ...inputs.names.flatMap((name) => name.split('/'))];
  return parts.some((part) => edited.has(folded(snapshot, part)));
}

const namesEditedAfter = perSnapshot(
  (snapshot, edit: number) =>
    new Set(pathsEditedAfter(snapshot.store, edit).map((path) => folded(snapshot, baseName(path)))),
);

const earliestChange = perSnapshot(({ store }, ...mark: EvidenceMark) => earliestChangeSince(store, mark));

/**
 * Hashes the tips of the branches that are at neither commit. `checkStamp` checks the commits between those two one by
 * one.
 */
const hashBranches = perSnapshot(({ repository }, one: string, other: string) => {
  const tips = repository.refIds.branches.split('\n');
  return hashOf(
    unique(tips.filter((tip) => tip !== one && tip !== other))
      .sort()
      .join(),
  );
});

async function hashState(
  snapshot: RepoSnapshot,
  { names, files, readsVanishedNames, checkpoints }: Inputs,
): Promise<number> {
  const shared =
    checkpoints.length > 0 &&
    (await (await import('../checkpoints/state.ts')).describeCheckpoints(snapshot, checkpoints));
  const places = await Promise.all(names.map((name) => describePlaces(snapshot, name)));
  // Looking for a file's places can turn up a checkout, so the checkouts are listed after that.
  const vanished = readsVanishedNames && hashVanishedNames(snapshot);
  return hashOf(
    [
      hashSettings(snapshot),
      places,
      knownCheckouts(snapshot),
      files.map((file) => stampOf(file)),
      vanished,
      shared,
    ].join('\n'),
  );
}

const hashVanishedNames = perSnapshot((snapshot) => hashOf(vanishedNames(snapshot).join('\0')));

const hashSettings = perSnapshot((snapshot) => {
  const { repository, config, store, user, worktrees } = snapshot;
  const team = repository.refIds.team && [repository.refIds.team, machineId(store)];
  const settings = [...config].filter(([key]) => SETTINGS.test(key));
  const evidence = [evidenceSince(snapshot), recorderGaps(snapshot).length > 0];
  return hashOf(JSON.stringify([settingsOf(snapshot), settings, user, worktrees, team, evidence]));
});

/**
 * Describes under which paths, and from which sessions, edits count for a name. That depends on the files on disk and
 * on later edits. The name's own path in a worktree is left out, so that the first edit there does not invalidate the
 * record.
 */
const describePlaces = perSnapshot(async (snapshot, name: string): Promise<string> => {
  const places = (await findRecordedPaths(snapshot, name)).filter(
    ({ path, root, sessions }) => sessions || path !== `${root}/${name}` || !snapshot.worktrees.includes(root),
  );
  return places.map(({ path, root, sessions }) => `${path} ${sessions} ${isThere(snapshot, root)}`).join();
});

const isThere = perSnapshot((_, root: string) => statIfThere(`${root}/.git`) !== undefined);
