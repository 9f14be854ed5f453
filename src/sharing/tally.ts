import { sum, unique } from '../model/collections.ts';
import { editsOf, type SharedFile } from '../model/shared.ts';
import type { Tally } from '../model/sharing-results.ts';

export function tally(files: readonly SharedFile[]): Tally {
  const changes = files.flatMap((file) => file.changes);
  const edits = editsOf(changes);
  return {
    lines: sum(changes, ({ hunks }) => sum(hunks, (hunk) => hunk.edits.filter(Boolean).length)),
    files: files.length,
    commits: unique(changes.map((change) => change.commit)).length,
    sessions: unique(edits.flatMap((edit) => edit.session ?? [])).length,
    prompts: unique(edits.flatMap((edit) => edit.prompt ?? [])).length,
  };
}
