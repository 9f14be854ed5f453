import { extname } from 'node:path';
import { type Candidate, type ChangeInfo, hasText, latestTimeOf } from '../attribution/change.ts';
import { isFiltered } from '../attribution/filtered.ts';
import { changesCompetingFor, goesByTime, isOpenTo } from '../attribution/time-assigner.ts';
import { endOfSecond } from '../util/git-time.ts';
import { HASH_RANGE, hashOf } from '../util/hash.ts';
import type { CacheKey } from './cache.ts';

/**
 * Makes a key for each change of a file, made without reading any text. It covers all that attribution can read: the
 * change, the edits and changes before it, the changes that compete for its edits, and the keys of its ancestors.
 */
export function makeChangeKeys(
  path: string,
  changes: readonly ChangeInfo[],
  edits: readonly Candidate[],
): Map<ChangeInfo, CacheKey> {
  const own = changes.map(hashChange);
  const firstOf = (some: readonly Candidate[]): number =>
    some.reduce((first, edit) => Math.min(first, timeOf(edit)), Infinity);
  const [firstEdit, firstText] = [firstOf(edits), firstOf(edits.filter(hasText))];
  const byTime = edits.filter(goesByTime);
  // Which older changes are listed depends on the question, and none of them can hold an edit.
  const mayHoldEdit = (change: ChangeInfo): boolean => firstEdit < endOfSecond(latestTimeOf(change));
  const editsBefore = makeRunningTotal(edits.map((edit) => [timeOf(edit), hashEdit(edit)]));
  const changesBefore = makeRunningTotal(changes.filter(mayHoldEdit).map((one) => [one.authored, own[one.index] ?? 0]));
  const inherited: number[] = [];
  const ofAncestors: number[] = [];
  const keys = new Map<ChangeInfo, CacheKey>();
  for (const change of changes) {
    const end = endOfSecond(latestTimeOf(change));
    const open = byTime.filter((edit) => isOpenTo(change, edit));
    ofAncestors.push(sumAncestorHashes(change, changes, inherited, ofAncestors));
    const parts = [
      own[change.index] ?? 0,
      editsBefore(end),
      changesBefore(Math.max(change.authored, change.committed) + 1),
      total(changesCompetingFor(open, changes), own),
      firstText < end ? ofAncestors[change.index] : 0,
    ];
    const hash = hashOf(parts.join());
    inherited.push(mayHoldEdit(change) ? hash : 0);
    // Without an mtime the result depends on the current time. The kind of file decides how lines are compared.
    if (change.commit || change.modified !== null) keys.set(change, ['change', extname(path), hash]);
  }
  return keys;
}

/** Builds on the total of the latest ancestor, since adding up every ancestor of each change takes quadratic time. */
function sumAncestorHashes(
  { ancestors }: ChangeInfo,
  changes: readonly ChangeInfo[],
  hashes: readonly number[],
  earlierTotals: readonly number[],
): number {
  if (ancestors === 0n) return 0;
  const digits = ancestors.toString(16);
  const latest = 4 * (digits.length - 1) + Math.floor(Math.log2(Number.parseInt(digits.charAt(0), 16)));
  const others = (ancestors & ~(changes[latest] as ChangeInfo).ancestors) ^ (1n << BigInt(latest));
  const bits = others.toString(2);
  let sum = add(earlierTotals[latest] ?? 0, hashes[latest] ?? 0);
  for (let at = bits.indexOf('1'); at >= 0; at = bits.indexOf('1', at + 1))
    sum = add(sum, hashes[bits.length - 1 - at] ?? 0);
  return sum;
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
