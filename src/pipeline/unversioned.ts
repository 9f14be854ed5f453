import { sortEdits } from '../attribution/candidates.ts';
import type { AttributedChange } from '../attribution/change.ts';
import { ChangeVerdicts } from '../attribution/change-verdicts.ts';
import { FileAttributor } from '../attribution/file-attributor.ts';
import type { BlameOptions } from '../git/blame/blame.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { withSources } from '../snapshot/evidence/copied-files.ts';
import { ownContext } from '../snapshot/evidence/own-context.ts';
import { findUnversionedEdits } from '../snapshot/evidence/unversioned-edits.ts';
import { describeChange } from '../snapshot/history/change-loader.ts';
import { pickLines } from '../snapshot/history/line-origins.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { refOfTarget, type Target } from '../snapshot/targets.ts';
import { blameLine } from './attribute-changes.ts';
import type { FileAnswer } from './records/file-records.ts';

/** Attributes a file that git does not know. Its whole life counts as one change, which only the events can explain. */
export function attributeUnversioned(snapshot: Snapshot, ref: ChangeRef): ChangeVerdicts {
  const { path, uncommitted } = ref;
  const change = describeChange(snapshot, ref, null);
  const edits = sortEdits(withSources(snapshot.store, findUnversionedEdits(snapshot, path)));
  const work = new FileAttributor(path, [change], edits).attribute([change]);
  // The attributor asks for texts once, and only for those of this change.
  work.next();
  const [attributed] = work.next([{ before: '', after: uncommitted?.text ?? '' }]).value as [AttributedChange];
  return new ChangeVerdicts(attributed, ownContext(snapshot, change));
}

export function blameUnversioned(snapshot: Snapshot, target: Target, { ranges }: BlameOptions): FileAnswer {
  const ref = refOfTarget(target, null, 'unversioned');
  const verdicts = attributeUnversioned(snapshot, ref);
  const lines = pickLines(ref, ref.uncommitted?.text ? ranges : []).map((line) => blameLine(line, () => verdicts));
  return { lines, lastTouched: verdicts.last() };
}
