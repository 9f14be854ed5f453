import type { ChangeTexts } from '../attribution/change.ts';
import { type ChangeVerdicts, findRemoversByText } from '../attribution/change-verdicts.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import type { Verdict } from '../model/verdict.ts';
import { readChangeTexts } from '../snapshot/history/change-loader.ts';
import type { ChangeDiff } from '../snapshot/history/diffs.ts';
import type { RepoSnapshot } from '../snapshot/snapshot.ts';
import type { Inputs } from '../snapshot/stamps/inputs.ts';
import { unique } from '../util/collections.ts';
import { attributeChanges, blameLine } from './attribute-changes.ts';
import type { TracedDiff } from './change-diffs.ts';
import type { BlamedChange } from './records/change-records.ts';

/** A change whose verdicts can be asked about any line. */
export interface JudgedChange extends BlamedChange {
  verdicts: ChangeVerdicts;
  steps: ChangeVerdicts[];
}

/** Adds verdicts to the diffs of each file. What the verdicts depend on is added to the file's `inputs`. */
export async function judgeChanges(
  snapshot: RepoSnapshot,
  tips: readonly string[],
  files: readonly TracedDiff[][],
  inputs?: readonly Inputs[],
): Promise<JudgedChange[][]> {
  const traced = await Promise.all(
    files.map((file) => Promise.all(file.map(async (one) => ({ ...one, origins: await one.traceOrigins?.() })))),
  );
  const asked = traced.map((file) =>
    unique(file.flatMap(({ steps, origins = [] }) => [...steps, ...origins.map(({ ref }) => ref)])),
  );
  const removing = traced
    .flat()
    .flatMap(({ diff, steps, origins }) => (origins && diff.ref.commit && diff.removed.length ? steps : []));
  const [verdictsOf, textsOf] = await Promise.all([
    attributeChanges(snapshot, tips, asked, inputs),
    readChangeTexts(
      snapshot.repository,
      removing.map((ref) => ({ ref })),
    ),
  ]);
  return traced.map((file) =>
    file.map(({ diff, steps: refs, origins }): JudgedChange => {
      const [ref] = refs;
      const [verdicts, steps] = [verdictsOf(ref), refs.map(verdictsOf)];
      const byIndex = new Map(origins?.map((line) => [line.index, line]));
      const removers = origins && ref.commit ? findRemovers(diff, steps, textsOf) : null;
      const lines = diff.added.map((index) =>
        blameLine({ ref, originIndex: index, ...byIndex.get(index), index, text: diff.after[index] ?? '' }, verdictsOf),
      );
      const removedLines = diff.removed.map((index, at) => ({
        number: index + 1,
        text: diff.before[index] ?? '',
        verdict: removers?.[at] ?? verdicts.removed(index),
      }));
      return { ...diff, lines, removedLines, verdicts, steps };
    }),
  );
}

/** Blame cannot trace a line that is gone, so the steps of a range are searched for its text. */
function findRemovers(
  { before, removed }: ChangeDiff,
  steps: ChangeVerdicts[],
  textsOf: (change: { ref: ChangeRef }) => ChangeTexts,
): Verdict[] {
  const texts = removed.map((index) => before[index] ?? '');
  const removers = findRemoversByText(texts, steps, textsOf);
  const merge = (steps.find(({ change }) => change.kind === 'merge') ?? steps[0]) as ChangeVerdicts;
  return texts.map((text, at) => removers[at] ?? merge.removedFromOtherSide(text));
}
