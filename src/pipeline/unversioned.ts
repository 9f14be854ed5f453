import { inOrder } from '../attribution/candidates.ts';
import type { AttributedChange } from '../attribution/change.ts';
import { ChangeVerdicts } from '../attribution/change-verdicts.ts';
import { FileAttributor } from '../attribution/file-attributor.ts';
import type { Edit } from '../model/edit.ts';
import { withSources } from '../snapshot/evidence/copied-files.ts';
import { ownContext } from '../snapshot/evidence/own-context.ts';
import { resolveFolders } from '../snapshot/evidence/recorded-paths.ts';
import { editedPathsLike, folded } from '../snapshot/folding.ts';
import { describeChange } from '../snapshot/history/change-loader.ts';
import { withoutSkipped } from '../snapshot/skipped-agents.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import type { Target } from '../snapshot/targets.ts';
import { editsAt } from '../store/edits.ts';
import { baseName, isAbsolute } from '../util/paths.ts';
import { decodeText } from '../util/text.ts';

/** The edits to this very file, and not to its namesake in another checkout. */
export function editsOfUnversioned(snapshot: Snapshot, path: string, options: { failedToo?: boolean } = {}): Edit[] {
  const file = isAbsolute(path) ? path : `${snapshot.repository?.root}/${path}`;
  const spellings = editedPathsLike(snapshot, baseName(file)).filter(
    (recorded) => folded(snapshot, resolveFolders(recorded)) === folded(snapshot, file),
  );
  return withoutSkipped(snapshot.config, editsAt(snapshot.store, spellings, options));
}

/** For a file that git does not know, its whole life is one change, explained by the events alone. */
export function attributeUnversioned(snapshot: Snapshot, { path, bytes, modified }: Target): ChangeVerdicts {
  const text = bytes && (decodeText(bytes) ?? '');
  const uncommitted = { kind: 'unversioned', text, modified } as const;
  const ref = { commit: null, path, oldPath: path, before: null, after: null, uncommitted };
  const change = describeChange(snapshot, ref, null);
  const edits = inOrder(withSources(snapshot.store, editsOfUnversioned(snapshot, path)));
  const work = new FileAttributor(path, [change], edits).attribute([change]);
  // The one change is all that it asks for.
  work.next();
  const [attributed] = work.next([{ before: '', after: text ?? '' }]).value as [AttributedChange];
  return new ChangeVerdicts(attributed, ownContext(snapshot, change));
}
