// The finished answer for the changes to one file is kept, so that a repeated report or history needs only git's diffs.
import type { ChangeInfo } from '../../attribution/change.ts';
import type { CacheKey } from '../../cache/cache.ts';
import { verdictsOf } from '../../model/contributors.ts';
import type { Edit } from '../../model/edit.ts';
import type { BlamedLine, Verdict } from '../../model/verdict.ts';
import { findCandidates } from '../../snapshot/evidence/candidates.ts';
import type { ChangeDiff } from '../../snapshot/history/diffs.ts';
import { findFiltered } from '../../snapshot/path-traits.ts';
import type { RepoSnapshot } from '../../snapshot/snapshot.ts';
import type { Inputs } from '../../snapshot/stamps/inputs.ts';
import { type PackedVerdicts, packVerdicts, unpackVerdicts } from '../../snapshot/stamps/packed-verdicts.ts';
import { checkStamp, keepsRecords, makeStamp, type Stamp } from '../../snapshot/stamps/stamp.ts';
import { getOrInsert, unique } from '../../util/collections.ts';
import { longHashOf } from '../../util/hash.ts';
import { sha256 } from '../../util/sha256.ts';
import type { TracedDiff } from '../change-diffs.ts';

export interface BlamedChange extends ChangeDiff {
  /** The added lines, numbered as in the text after the change. */
  lines: BlamedLine[];
  /** The removed lines, numbered as in the text before the change. */
  removedLines: Pick<BlamedLine, 'number' | 'text' | 'verdict'>[];
  /**
   * The part of `ChangeVerdicts` that a record keeps. For a range, these are the verdicts on its latest commit to the
   * file.
   */
  verdicts: {
    change: Pick<ChangeInfo, 'commit' | 'kind' | 'authored' | 'modified' | 'identity'>;
    edits: Edit[];
    shows: (edit: Edit) => boolean;
    last: () => Verdict;
  };
  /** For a range: the verdicts on each of its commits to the file, newest first. */
  steps: { last: () => Verdict }[];
}

/** Which question a record answers, and the commit whose history counts. */
interface Place {
  record: string;
  tip: string;
}

interface ChangedFile {
  name: string;
  diffs: readonly TracedDiff[];
}

/** Added lines that follow each other in the diff. The number in their origin, and their row, rise by one with each. */
type AddedRun = [count: number, verdict: number, path: number, originNumber: number, hunk: number, row: number];

/** Verdicts are named by their indexes in the record. */
interface PackedChange {
  change: Omit<BlamedChange['verdicts']['change'], 'commit'>;
  added: AddedRun[];
  removed: [count: number, verdict: number][];
  /** The last verdict of each step. */
  steps: number[];
  /** For each edit that the change used, the index of a verdict that names that edit. */
  used: number[];
  /** The ids of the edits that the change shows. */
  shown: number[];
}

interface ChangeRecord extends PackedVerdicts {
  stamp: Stamp;
  /** A hash of the diffs. */
  diffs: string;
  paths: string[];
  changes: PackedChange[];
}

/**
 * Returns the recorded answer for each of the file's diffs, and what those answers depend on. Returns null if there is
 * no record or it is out of date.
 */
export async function readChangeRecord(
  snapshot: RepoSnapshot,
  place: Place,
  file: ChangedFile,
): Promise<{ changes: BlamedChange[]; inputs: Inputs } | null> {
  const key = keyOf(snapshot, place);
  const record = keepsRecords(snapshot) && snapshot.cache.get<ChangeRecord>(key, file.name);
  if (!record || record.diffs !== (await hashDiffs(snapshot, file))) return null;
  const { stamp } = record;
  if (!(await checkStamp(snapshot, stamp, place.tip))?.isCurrent) return null;
  // The stamp is renewed, because checking a stamp from an older tip costs a git process.
  const renewed = stamp.tip !== place.tip && (await makeStamp(snapshot, place.tip, stamp.inputs));
  if (renewed) snapshot.cache.put(key, { ...record, stamp: renewed }, file.name);
  const verdicts = unpackVerdicts(snapshot, record);
  const changes = file.diffs.map(({ diff }, index): BlamedChange => {
    const { change, added, removed, steps: lastVerdicts, used, shown } = record.changes[index] as PackedChange;
    const steps = lastVerdicts.map((verdict) => ({ last: () => verdicts[verdict] as Verdict }));
    const { last } = steps[0] as (typeof steps)[number];
    return {
      ...diff,
      lines: unpackAdded(diff, added, verdicts, record.paths),
      removedLines: removed
        .flatMap(([count, verdict]) => new Array<Verdict>(count).fill(verdicts[verdict] as Verdict))
        .map((verdict, at) => {
          const line = diff.removed[at] as number;
          return { number: line + 1, text: diff.before[line] ?? '', verdict };
        }),
      verdicts: {
        change: { ...change, commit: last().commit },
        edits: used.map((at) => verdicts[at]?.edit as Edit),
        shows: ({ id }) => shown.includes(id),
        last,
      },
      steps,
    };
  });
  return { changes, inputs: stamp.inputs };
}

/**
 * Records the answer for the file's diffs, unless it holds private words or depends on something that a stamp cannot
 * check.
 */
export async function writeChangeRecord(
  snapshot: RepoSnapshot,
  place: Place,
  file: ChangedFile & { inputs: Inputs },
  changes: readonly BlamedChange[],
): Promise<void> {
  // Without a modification time, as for a deleted file, a verdict is dated at the present.
  if (!keepsRecords(snapshot) || changes.some(({ ref }) => ref.uncommitted?.modified === null)) return;
  const [verdicts, paths] = [new Map<Verdict, number>(), new Map<string, number>()];
  const indexOf = (verdict: Verdict): number => getOrInsert(verdicts, verdict, () => verdicts.size);
  const used = unique(changes.flatMap((one) => one.verdicts.edits));
  const known = unique([...used, ...(await findCandidates(snapshot, file.inputs.names))]);
  const naming = new Map(unique(verdictsOf(changes)).map((verdict) => [verdict.edit, verdict]));
  const packedChanges = changes.map(({ lines, removedLines, verdicts: own, steps }): PackedChange => {
    const { kind, authored, modified, identity } = own.change;
    return {
      change: { kind, authored, modified, identity },
      added: packAdded(lines, indexOf, (path) => getOrInsert(paths, path, () => paths.size)),
      removed: packRemoved(removedLines.map(({ verdict }) => indexOf(verdict))),
      steps: steps.map((step) => indexOf(step.last())),
      used: own.edits.map((edit) => indexOf(getOrInsert(naming, edit, () => ({ ...own.last(), edit })))),
      shown: unique(known.filter((edit) => own.shows(edit)).map(({ id }) => id)),
    };
  });
  const [packed, stamp, diffs] = await Promise.all([
    packVerdicts(snapshot, [...verdicts.keys()]),
    makeStamp(snapshot, place.tip, file.inputs),
    hashDiffs(snapshot, file),
  ]);
  if (!packed || !stamp) return;
  const record: ChangeRecord = { ...packed, stamp, diffs, paths: [...paths.keys()], changes: packedChanges };
  snapshot.cache.put(keyOf(snapshot, place), record, file.name);
}

function keyOf({ repository }: RepoSnapshot, { record }: Place): CacheKey {
  return ['file', 'changes', repository.root, record];
}

/** The hash leaves out a range's last commit, so that a commit to other files does not invalidate the record. */
async function hashDiffs(snapshot: RepoSnapshot, { diffs }: ChangedFile): Promise<string> {
  const names = unique(diffs.flatMap(({ steps }) => steps.flatMap(({ path, oldPath }) => [path, oldPath])));
  const described = diffs.map(({ diff: { ref, binary, ranges, added, removed }, steps }) => {
    const { kind, modified, blob, text } = ref.uncommitted ?? {};
    const sides = [ref, ...steps].map(({ path, oldPath, before, after }) => [path, oldPath, before, after]);
    const lines = [binary, ranges, added, removed.length];
    return [sides, steps.map(({ commit }) => commit), lines, kind, modified, blob ?? (text && sha256(text))];
  });
  return longHashOf(JSON.stringify([described, [...(await findFiltered(snapshot, names))]]));
}

function packAdded(
  lines: readonly BlamedLine[],
  indexOfVerdict: (verdict: Verdict) => number,
  indexOfPath: (path: string) => number,
): AddedRun[] {
  const runs: AddedRun[] = [];
  for (const { verdict, origin, editRow } of lines) {
    const { hunk, row } = editRow ?? { hunk: -1, row: 0 };
    const next: AddedRun = [1, indexOfVerdict(verdict), indexOfPath(origin.path), origin.number, hunk, row];
    const run = runs.at(-1);
    const isAlike = run && run[1] === next[1] && run[2] === next[2] && run[4] === hunk;
    if (isAlike && run[3] + run[0] === origin.number && (!editRow || run[5] + run[0] === row)) run[0]++;
    else runs.push(next);
  }
  return runs;
}

function packRemoved(verdicts: readonly number[]): PackedChange['removed'] {
  const runs: PackedChange['removed'] = [];
  for (const verdict of verdicts) {
    const run = runs.at(-1);
    if (run?.[1] === verdict) run[0]++;
    else runs.push([1, verdict]);
  }
  return runs;
}

function unpackAdded(diff: ChangeDiff, runs: AddedRun[], verdicts: Verdict[], paths: string[]): BlamedLine[] {
  const lines: BlamedLine[] = [];
  for (const [count, verdict, path, originNumber, hunk, row] of runs) {
    for (let step = 0; step < count; step++) {
      const index = diff.added[lines.length] as number;
      lines.push({
        number: index + 1,
        text: diff.after[index] ?? '',
        verdict: verdicts[verdict] as Verdict,
        editRow: hunk < 0 ? null : { hunk, row: row + step },
        origin: { path: paths[path] as string, number: originNumber + step },
      });
    }
  }
  return lines;
}
