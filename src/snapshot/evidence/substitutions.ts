import type { Edit } from '../../model/edit.ts';
import { fitsPattern } from '../../sources/shell/words.ts';
import { editsAt } from '../../store/edits.ts';
import { withoutSkipped } from '../skipped-agents.ts';
import { perSnapshot, type RepoSnapshot } from '../snapshot.ts';

/**
 * The substitutions that ran on unnamed files in a folder above this one, as in `grep -l … | xargs sed -i`. They count
 * for a file only where a changed line bears them out, so they are not among its own edits.
 */
export function findSubstitutions(snapshot: RepoSnapshot, name: string): Edit[] {
  const parts = name.split('/');
  const found = parts.flatMap((_, depth) =>
    substitutionsIn(snapshot, parts.slice(0, depth).join('/')).flatMap(({ edit, files }) =>
      fitsPattern(files, parts.slice(depth).join('/')) ? edit : [],
    ),
  );
  return withoutSkipped(snapshot.config, found);
}

const substitutionsIn = perSnapshot(({ store, worktrees }, folder: string) =>
  editsAt(
    store,
    worktrees.map((root) => (folder ? `${root}/${folder}` : root)),
  ).flatMap((edit) =>
    edit.content.form === 'command' && edit.content.files ? { edit, files: edit.content.files } : [],
  ),
);
