import type { ChangeRef } from '../model/change-ref.ts';
import { withoutLines } from '../snapshot/history/diffs.ts';
import { tipsOf } from '../snapshot/history/file-log.ts';
import { isInRepository, type RepoSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import { addInputs, type Inputs, noInputs } from '../snapshot/stamps/inputs.ts';
import { groupBy, unique } from '../util/collections.ts';
import { type ChangeSource, listDiffs, type TracedDiff } from './change-diffs.ts';
import type { JudgedChange } from './judge-changes.ts';
import { type BlamedChange, readChangeRecord, writeChangeRecord } from './records/change-records.ts';

export type { BlamedChange, ChangeSource, JudgedChange };

/** A record holds only the verdicts on the changed lines. */
type Loaded<Source> = Source extends { record: string } ? BlamedChange : JudgedChange;

/**
 * Loads the texts of changes, git's changed lines, and a verdict on each such line. This is the pipeline's entry point
 * for changes.
 */
export async function loadChanges<Source extends ChangeSource>(
  snapshot: Snapshot,
  source: Source,
): Promise<Loaded<Source>[]> {
  const { changes = [] } = source;
  const inGit = isInRepository(snapshot) ? changes.filter((ref) => ref.uncommitted?.kind !== 'unversioned') : [];
  const loaded = isInRepository(snapshot) ? await loadInGit(snapshot, { ...source, changes: inGit }) : [];
  const byRef = new Map(loaded.map((change) => [change.ref, change]));
  const named: BlamedChange[] = [];
  for (const ref of changes) named.push(byRef.get(ref) ?? (await loadUnversioned(snapshot, ref)));
  return [...named, ...loaded.slice(inGit.length)] as Loaded<Source>[];
}

async function loadInGit(snapshot: RepoSnapshot, source: ChangeSource): Promise<BlamedChange[]> {
  const { fileOf = ({ path }) => path, record } = source;
  const traced = await listDiffs(snapshot, source);
  const tips = source.tips ?? unique(traced.flatMap(({ diff }) => tipsOf(snapshot, diff.ref.commit)));
  const files = [...groupBy(traced, ({ diff }) => fileOf(diff.ref))].map(([name, diffs]) => ({ name, diffs }));
  const place = record !== undefined && tips.length === 1 ? { record, tip: tips[0] as string } : null;
  const answers = new Map<TracedDiff, BlamedChange | undefined>();
  const answer = (diffs: TracedDiff[], changes: BlamedChange[], inputs: Inputs): void => {
    for (const [index, diff] of diffs.entries()) answers.set(diff, changes[index]);
    if (source.inputs) addInputs(source.inputs, inputs);
  };
  const recorded = await Promise.all(files.map((file) => place && readChangeRecord(snapshot, place, file)));
  for (const [index, found] of recorded.entries())
    if (found) answer(files[index]?.diffs ?? [], found.changes, found.inputs);

  const open = files.filter((_, index) => !recorded[index]).map((file) => ({ ...file, inputs: noInputs() }));
  if (open.length) {
    // A repeated question loads none of the code that attributes.
    const [wholes, { judgeChanges }] = await Promise.all([
      Promise.all(open.map(({ diffs }) => Promise.all(diffs.map((diff) => diff.readWhole?.() ?? diff)))),
      import('./judge-changes.ts'),
    ]);
    const inputs = place || source.inputs ? open.map((file) => file.inputs) : undefined;
    const judged = await judgeChanges(snapshot, tips, wholes, inputs);
    const saving = open.map(async (file, index) => {
      const changes = judged[index] ?? [];
      answer(file.diffs, changes, file.inputs);
      if (place) await writeChangeRecord(snapshot, place, { ...file, diffs: wholes[index] ?? [] }, changes);
    });
    await Promise.all(saving);
  }
  return traced.map((diff) => answers.get(diff) as BlamedChange);
}

async function loadUnversioned(snapshot: Snapshot, ref: ChangeRef): Promise<JudgedChange> {
  const verdicts = (await import('./unversioned.ts')).attributeUnversioned(snapshot, ref);
  return { ...withoutLines(ref), lines: [], removedLines: [], verdicts, steps: [verdicts] };
}
