// The finished answer for a file is kept, so that a repeated question needs neither git blame nor attribution.
import type { CacheKey } from '../../cache/cache.ts';
import type { BlameOptions } from '../../git/blame/blame.ts';
import type { ChangeRef } from '../../model/change-ref.ts';
import type { BlamedLine, Verdict } from '../../model/verdict.ts';
import { loadTraits } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import type { Inputs } from '../../snapshot/stamps/inputs.ts';
import {
  noteAsChecked,
  type PackedVerdicts,
  packVerdicts,
  unpackVerdicts,
} from '../../snapshot/stamps/packed-verdicts.ts';
import { checkStamp, keepsRecords, makeStamp, type Progress, type Stamp } from '../../snapshot/stamps/stamp.ts';
import type { Target } from '../../snapshot/targets.ts';
import { getOrInsert } from '../../util/collections.ts';
import { stampOf } from '../../util/fs.ts';
import { sha256 } from '../../util/sha256.ts';
import { decodeText, splitLines, TOO_LARGE } from '../../util/text.ts';

/** A record that is this many events behind is saved again, so that they need not be read for each question. */
const MAX_EVENTS_BEHIND = 1000;
/** Some file systems keep times in steps of this size. */
const COARSEST_FILE_TIME_MS = 2000;

/** The parts of a blame question that all of its files share. */
export interface Blaming {
  snapshot: RepoSnapshot;
  /** The commit that all targets are read from; null for the working tree. */
  commit: string | null;
  options: BlameOptions;
}

export interface FileAnswer {
  lines: BlamedLine[];
  lastTouched: Verdict;
}

/** A change that lines came from. */
export interface RecordedChange extends Pick<ChangeRef, 'commit' | 'path' | 'oldPath' | 'before'> {
  /**
   * The change restored lines from an earlier version. Which lines count as restored depends on the lines that are
   * asked about.
   */
  restores: boolean;
}

/** Where a line came from, and its index in the file at the record's tip, or -1. */
export interface LineSource {
  change: RecordedChange;
  indexAtTip: number;
}

/** A run of neighbouring lines. `number`, `originNumber`, `indexAtTip` and `row` rise by one with each line. */
type Run = [
  count: number,
  number: number,
  verdict: number,
  originNumber: number,
  hunk: number,
  row: number,
  change: number,
  indexAtTip: number,
];

/** The cached blame of one file. Its first verdict says who touched the file last. */
interface FileRecord extends PackedVerdicts {
  stamp: Stamp;
  /** A hash of the file's bytes. */
  text: string;
  /**
   * The `stampOf` the file on disk, which saves hashing the file. It is null while a write could still leave the stamp
   * unchanged.
   */
  saved: string | null;
  attributes: string;
  /** The file's modification time, if it had an uncommitted change. */
  modified: number | null;
  /** Git strips the carriage returns from the file's lines. */
  isConverted: boolean;
  changes: RecordedChange[];
  runs: Run[];
}

/** A record whose verdicts on commits still stand, for a file that has changed since. */
export interface Earlier extends Progress {
  inputs: Inputs;
  /** The recorded lines, by their index in the file at `base`. */
  lines: Map<number, { line: BlamedLine; change: RecordedChange }>;
}

/**
 * Returns the recorded answer for a target and its inputs if it is current, or else the earlier record that a new answer
 * can extend.
 */
export async function readRecord(
  blaming: Blaming,
  target: Target,
): Promise<{ answer?: FileAnswer; inputs?: Inputs; earlier?: Earlier }> {
  const { snapshot } = blaming;
  const place = placeOf(blaming, target);
  const record = place && snapshot.cache.get<FileRecord>(place.key);
  if (!place || !record) return {};
  const { stamp, modified } = record;
  const [progress, traits] = await Promise.all([
    checkStamp(snapshot, stamp, place.tip),
    loadTraits(snapshot, [target.path]),
  ]);
  if (!progress || traits(target.path).attributes !== record.attributes) return {};
  const saved = findSettledStamp(snapshot, target);
  const isSameText = (saved !== null && saved === record.saved) || record.text === sha256(place.bytes);
  if (progress.isCurrent && isSameText && (modified === null || (modified === target.modified && !target.isUnsaved))) {
    if (
      (saved !== null && saved !== record.saved) ||
      stamp.tip !== place.tip ||
      snapshot.mark[0] - stamp.mark[0] > MAX_EVENTS_BEHIND
    ) {
      const renewed = await makeStamp(snapshot, place.tip, stamp.inputs);
      if (renewed) snapshot.cache.put(place.key, { ...record, saved, stamp: renewed });
    }
    // The answer about a folder shows no edit, but on a page, which is put together while the store is open.
    const verdicts = unpackVerdicts(snapshot, record, { readsTexts: target.folder === null });
    const lines = unpackLines(record, verdicts, decodeFileLines(place.bytes, record.isConverted));
    return { answer: { lines, lastTouched: verdicts[0] as Verdict }, inputs: stamp.inputs };
  }
  if (!stamp.inputs.isExtendable) return {};
  noteAsChecked(snapshot, record);
  const all = unpackLines(record, unpackVerdicts(snapshot, record), []);
  const lines: Earlier['lines'] = new Map();
  for (const [count, number, , , , , change, indexAtTip] of record.runs) {
    for (let step = 0; step < count && indexAtTip >= 0; step++) {
      const line = all[number - 1 + step] as BlamedLine;
      lines.set(indexAtTip + step, { line, change: record.changes[change] as RecordedChange });
    }
  }
  return { earlier: { ...progress, inputs: stamp.inputs, lines } };
}

/** Whether the question is about all lines of a file in the working tree. Only such an answer is extended. */
export function isWhole({ options }: Blaming, { commit, indexes }: Target): boolean {
  return !commit && !indexes && options.ranges.length === 0;
}

/** Whether `writeRecord` may keep the answer for this target. */
export function mayRecord(blaming: Blaming, target: Target): boolean {
  return placeOf(blaming, target) !== null;
}

/**
 * Records an answer, unless it holds private words or depends on something that a stamp cannot check. `sources` has an
 * item for each line.
 */
export async function writeRecord(
  blaming: Blaming,
  target: Target,
  { lines, lastTouched }: FileAnswer,
  sources: readonly LineSource[],
  inputs: Inputs,
): Promise<void> {
  const { snapshot } = blaming;
  const place = placeOf(blaming, target);
  const traits = (await loadTraits(snapshot, [target.path]))(target.path);
  // A filtered file gets no record, because the filter's program can change its output at any time.
  if (!place || traits.hasFilter) return;
  // Git reads the file separately, and may have seen another text if the file was saved meanwhile.
  const fits = (texts: string[]): boolean =>
    (!isWhole(blaming, target) || lines.length === texts.length) &&
    lines.every(({ number, text }) => text === texts[number - 1]);
  const isConverted = !fits(decodeFileLines(place.bytes, false));
  if (isConverted && !fits(decodeFileLines(place.bytes, true))) return;
  const verdicts = new Map<Verdict, number>([[lastTouched, 0]]);
  const changes = new Map<RecordedChange, number>();
  const runs: Run[] = [];
  for (const [index, { number, verdict, origin, editRow }] of lines.entries()) {
    const { change, indexAtTip } = sources[index] as LineSource;
    const next: Run = [
      1,
      number,
      getOrInsert(verdicts, verdict, () => verdicts.size),
      origin.number,
      editRow?.hunk ?? -1,
      editRow?.row ?? -1,
      getOrInsert(changes, change, () => changes.size),
      indexAtTip,
    ];
    const run = runs.at(-1);
    if (run && continues(run, next)) run[0]++;
    else runs.push(next);
  }
  const packed = packVerdicts(snapshot, [...verdicts.keys()]);
  const stamp = packed && (await makeStamp(snapshot, place.tip, inputs));
  if (!packed || !stamp) return;
  snapshot.cache.put(place.key, {
    ...packed,
    stamp,
    text: sha256(place.bytes),
    saved: findSettledStamp(snapshot, target),
    attributes: traits.attributes,
    modified: inputs.uncommittedUntil === null ? null : target.modified,
    isConverted,
    changes: [...changes.keys()],
    runs,
  } satisfies FileRecord);
}

/**
 * Returns where a target's record is kept, or null if it can have none. Questions with `-M` or `-C` have none, because
 * git finds moved and copied lines in any file.
 */
function placeOf(
  { snapshot, commit, options }: Blaming,
  target: Target,
): { key: CacheKey; tip: string; bytes: Buffer } | null {
  const { root, head } = snapshot.repository;
  const { path, bytes, indexes } = target;
  const tip = commit ?? head;
  if (!tip || !bytes || bytes === TOO_LARGE || options.flags.some((flag) => flag !== '-w') || !keepsRecords(snapshot))
    return null;
  return { key: ['file', root, path, commit, target.commit, options, indexes], tip, bytes };
}

/**
 * Returns the file's stamp, or null unless the target was read from a file that was last written well before the
 * question began.
 */
function findSettledStamp(
  { repository, openedAt }: RepoSnapshot,
  { path, commit, isUnsaved, isStaged }: Target,
): string | null {
  return commit || isUnsaved || isStaged
    ? null
    : stampOf(`${repository.root}/${path}`, openedAt - COARSEST_FILE_TIME_MS) || null;
}

function continues(run: Run, next: Run): boolean {
  const [count] = run;
  const follows = (field: number): boolean => next[field] === (run[field] === -1 ? -1 : (run[field] as number) + count);
  return (
    next[2] === run[2] &&
    next[4] === run[4] &&
    next[6] === run[6] &&
    follows(1) &&
    follows(3) &&
    follows(5) &&
    follows(7)
  );
}

function decodeFileLines(bytes: Buffer, isConverted: boolean): string[] {
  const text = decodeText(bytes) ?? '';
  return splitLines(isConverted ? text.replaceAll('\r\n', '\n') : text);
}

function unpackLines(
  { runs, changes }: FileRecord,
  verdicts: readonly Verdict[],
  texts: readonly string[],
): BlamedLine[] {
  const lines: BlamedLine[] = [];
  for (const [count, number, verdict, originNumber, hunk, row, change] of runs) {
    const { path } = changes[change] as RecordedChange;
    for (let step = 0; step < count; step++) {
      lines.push({
        number: number + step,
        text: texts[number + step - 1] ?? '',
        verdict: verdicts[verdict] as Verdict,
        editRow: hunk < 0 ? null : { hunk, row: row + step },
        origin: { path, number: originNumber + step },
      });
    }
  }
  return lines;
}
