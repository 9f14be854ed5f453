import { extname } from 'node:path';
import { ancestorsOf, type Candidate, type ChangeInfo, latestTimeOf } from '../attribution/change.ts';
import { isFiltered } from '../attribution/filtered.ts';
import { changesCompetingFor, goesByTime } from '../attribution/time-assigner.ts';
import { endOfSecond } from '../util/git-time.ts';
import { HASH_RANGE, hashOf } from '../util/hash.ts';
import type { CacheKey } from './cache.ts';

/**
 * Returns a function that makes the key for a change of a file, without reading any text. The key covers all that
 * attribution can read: the change, the edits and changes before it, and the changes that compete for those edits.
 */
export function makeChangeKeys(
  path: string,
  changes: readonly ChangeInfo[],
  edits: readonly Candidate[],
): (change: ChangeInfo) => CacheKey | undefined {
  const own = changes.map(hashChange);
  const firstEdit = edits.reduce((first, edit) => Math.min(first, timeOf(edit)), Infinity);
  const byTime = edits.filter(goesByTime);
  // Which older changes are listed depends on the question, and none of them can hold an edit.
  const holders = changes.filter((change) => firstEdit < endOfSecond(latestTimeOf(change)));
  const editsBefore = makeRunningTotal(edits.map((edit) => [timeOf(edit), hashEdit(edit)]));
  const changesBefore = makeRunningTotal(holders.map(({ authored, index }) => [authored, own[index] ?? 0]));
  // A change depends on its ancestors, which come before it in the list, but need not be older by the clock.
  const latestTimes = new Map<ChangeInfo, number>();
  let latest = 0;
  for (const change of holders) {
    latest = Math.max(latest, latestTimeOf(change));
    latestTimes.set(change, latest);
  }
  return (change) => {
    // Without an mtime the result depends on the current time.
    if (!change.commit && change.modified === null) return undefined;
    const end = endOfSecond(latestTimes.get(change) ?? latestTimeOf(change));
    const contested = byTime.filter(({ time }) => time < end);
    const parts = [
      own[change.index],
      editsBefore(end),
      changesBefore(end),
      total(changesCompetingFor(contested, changes), own),
      // A commit's id determines its ancestors.
      change.commit ? 0 : total(ancestorsOf(change, holders), own),
    ];
    // The kind of file decides how lines are compared.
    return ['change', extname(path), hashOf(parts.join())];
  };
}

function timeOf(edit: Candidate): number {
  return edit.timed ? edit.time : 0;
}

function total(changes: readonly ChangeInfo[], hashes: readonly number[]): number {
  return changes.reduce((sum, { index }) => add(sum, hashes[index] ?? 0), 0);
}

function add(sum: number, hash: number): number {
  return sum + hash < HASH_RANGE ? sum + hash : sum + hash - HASH_RANGE;
}

/** Returns a function that sums the hashes dated before a given time. */
function makeRunningTotal(dated: [time: number, hash: number][]): (time: number) => number {
  const times = dated.sort((a, b) => a[0] - b[0]).map(([time]) => time);
  const totals = [0];
  for (const [, hash] of dated) totals.push(add(totals.at(-1) ?? 0, hash));
  // Successive calls ask about nearby times, so the search goes on from where it stopped.
  let count = 0;
  return (end) => {
    while (count < times.length && (times[count] as number) < end) count++;
    while (count > 0 && (times[count - 1] as number) >= end) count--;
    return totals[count] ?? 0;
  };
}

/** The hash leaves out the edit's path and content, which never change under its id unless a filter hides the text. */
function hashEdit(edit: Candidate): number {
  const { id, time, timed, outcome, strength, session, tool, logOwners, isRename, isElsewhere, movedInto } = edit;
  return hashOf(
    [
      id,
      isFiltered(edit),
      time,
      timed,
      outcome,
      strength,
      session,
      tool,
      logOwners,
      isRename,
      isElsewhere,
      movedInto,
    ].join(),
  );
}

function hashChange({ ref, kind, modified, author, byUser, committedByUser }: ChangeInfo): number {
  // A commit id and a path determine the text after the change.
  const after = ref.commit ?? ref.uncommitted?.blob ?? hashOf(ref.uncommitted?.text ?? '');
  return hashOf([after, ref.before, ref.path, ref.oldPath, kind, modified, author, byUser, committedByUser].join());
}
