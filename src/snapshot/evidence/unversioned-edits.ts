import type { Edit } from '../../model/edit.ts';
import { editsAt } from '../../store/edits.ts';
import { baseName, isAbsolute } from '../../util/paths.ts';
import { findEditedPathsLike, folded } from '../folding.ts';
import { withoutSkipped } from '../skipped-agents.ts';
import type { Snapshot } from '../snapshot.ts';
import { resolveFolders } from './recorded-paths.ts';

/** Finds the edits to this very file, and not to its namesake in another checkout. */
export function findUnversionedEdits(snapshot: Snapshot, path: string, options: { failedToo?: boolean } = {}): Edit[] {
  const file = isAbsolute(path) ? path : `${snapshot.repository?.root}/${path}`;
  const spellings = findEditedPathsLike(snapshot, baseName(file)).filter(
    (recorded) => folded(snapshot, resolveFolders(recorded)) === folded(snapshot, file),
  );
  return withoutSkipped(snapshot.config, editsAt(snapshot.store, spellings, options));
}
