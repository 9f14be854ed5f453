import { FileHistory } from '../attribution/history.ts';
import type { Edit } from '../model/edit.ts';
import { baseName, isAbsolute } from '../model/paths.ts';
import { decodeText } from '../model/text.ts';
import { editedPathsNamed, editsAt } from '../store/edits.ts';
import { inOrder, withSources } from './candidates.ts';
import type { ChangeRef } from './changes.ts';
import { LoadedChange } from './loaded-change.ts';
import type { Context } from './project.ts';
import { resolveFolders } from './roots.ts';
import type { Target } from './targets.ts';
import { ExplainedChange } from './verdicts.ts';

/** The edits to this very file, and not to its namesake in another checkout. */
export function editsOfUnversioned(context: Context, path: string, options: { failedToo?: boolean } = {}): Edit[] {
  const file = isAbsolute(path) ? path : `${context.repository?.root}/${path}`;
  const spellings = editedPathsNamed(context.store, baseName(file)).filter(
    (recorded) => resolveFolders(recorded) === file,
  );
  return editsAt(context.store, spellings, options);
}

/** For a file that git does not know, its whole life is one change, explained by the events alone. */
export function explainUnversioned(context: Context, { path, bytes, modified }: Target): ExplainedChange {
  const text = bytes && (decodeText(bytes) ?? '');
  const ref: ChangeRef = {
    commit: null,
    path,
    oldPath: path,
    before: null,
    after: null,
    uncommitted: { kind: 'unversioned', text, modified },
  };
  const change = new LoadedChange(context, ref, null);
  const edits = inOrder(withSources(context.store, editsOfUnversioned(context, path)));
  const account = new FileHistory(path, [change], edits).accountOf(change);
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
  return new ExplainedChange(context, findings, 'none');
}
