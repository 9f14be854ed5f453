import type { Edit } from '../../model/edit.ts';
import { fitsPattern } from '../../sources/shell/words.ts';
import { withoutSkipped } from '../skipped-agents.ts';
import type { RepoSnapshot } from '../snapshot.ts';
import { findEditsAbove } from './candidates.ts';

/**
 * Finds the substitutions that ran on unnamed files in a folder above this one, as in `grep -l … | xargs sed -i`. They
 * count for a file only where a changed line bears them out, so they are not among its own edits.
 */
export function findSubstitutions(snapshot: RepoSnapshot, name: string): Edit[] {
  const found = findEditsAbove(snapshot, snapshot.worktrees, name).flatMap(({ edit, rest }) =>
    edit.content.form === 'command' && edit.content.files && fitsPattern(edit.content.files, rest) ? edit : [],
  );
  return withoutSkipped(snapshot.config, found);
}
