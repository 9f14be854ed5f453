import { FileAttributor } from '../attribution/file-attributor.ts';
import type { Edit } from '../model/edit.ts';
import { editedPathsNamed, editsAt } from '../store/edits.ts';
import { baseName, isAbsolute } from '../util/paths.ts';
import { decodeText } from '../util/text.ts';
import { LoadedChange } from './change-loader.ts';
import type { ChangeRef } from './change-ref.ts';
import { inOrder, withSources } from './evidence/candidates.ts';
import { resolveFolders } from './evidence/recorded-paths.ts';
import type { Snapshot } from './snapshot.ts';
import type { Target } from './targets.ts';
import { ChangeVerdicts } from './verdicts.ts';

/** The edits to this very file, and not to its namesake in another checkout. */
export function editsOfUnversioned(snapshot: Snapshot, path: string, options: { failedToo?: boolean } = {}): Edit[] {
  const file = isAbsolute(path) ? path : `${snapshot.repository?.root}/${path}`;
  const spellings = editedPathsNamed(snapshot.store, baseName(file)).filter(
    (recorded) => resolveFolders(recorded) === file,
  );
  return editsAt(snapshot.store, spellings, options);
}

/** For a file that git does not know, its whole life is one change, explained by the events alone. */
export function explainUnversioned(snapshot: Snapshot, { path, bytes, modified }: Target): ChangeVerdicts {
  const text = bytes && (decodeText(bytes) ?? '');
  const ref: ChangeRef = {
    commit: null,
    path,
    oldPath: path,
    before: null,
    after: null,
    uncommitted: { kind: 'unversioned', text, modified },
  };
  const change = new LoadedChange(snapshot, ref, null);
  const edits = inOrder(withSources(snapshot.store, editsOfUnversioned(snapshot, path)));
  const account = new FileAttributor(path, [change], edits).accountOf(change);
  const findings = {
    ...account,
    ref,
    commit: null,
    facts: change,
    isProven: true,
    since: null,
    shared: null,
    texts: change,
  };
  return new ChangeVerdicts(snapshot, findings, 'none');
}
