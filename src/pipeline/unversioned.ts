import { inOrder } from '../attribution/candidates.ts';
import type { AttributedChange } from '../attribution/change.ts';
import { ChangeVerdicts } from '../attribution/change-verdicts.ts';
import { FileAttributor } from '../attribution/file-attributor.ts';
import type { ChangeRef } from '../model/change-ref.ts';
import { withSources } from '../snapshot/evidence/copied-files.ts';
import { ownContext } from '../snapshot/evidence/own-context.ts';
import { editsOfUnversioned } from '../snapshot/evidence/unversioned-edits.ts';
import { describeChange } from '../snapshot/history/change-loader.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';

/** For a file that git does not know, its whole life is one change, explained by the events alone. */
export function attributeUnversioned(snapshot: Snapshot, ref: ChangeRef): ChangeVerdicts {
  const { path, uncommitted } = ref;
  const change = describeChange(snapshot, ref, null);
  const edits = inOrder(withSources(snapshot.store, editsOfUnversioned(snapshot, path)));
  const work = new FileAttributor(path, [change], edits).attribute([change]);
  // The one change is all that it asks for.
  work.next();
  const [attributed] = work.next([{ before: '', after: uncommitted?.text ?? '' }]).value as [AttributedChange];
  return new ChangeVerdicts(attributed, ownContext(snapshot, change));
}
