import type { Holdings } from '../model/sharing-results.ts';
import { listTeamEdits, type TeamFile } from '../model/team.ts';
import { sum, unique } from '../util/collections.ts';

export function countHoldings(files: readonly TeamFile[]): Holdings {
  const changes = files.flatMap((file) => file.changes);
  const edits = listTeamEdits(changes);
  return {
    lines: sum(changes, ({ hunks }) => sum(hunks, (hunk) => hunk.edits.filter(Boolean).length)),
    removed: sum(changes, ({ hunks }) => sum(hunks, (hunk) => hunk.removers.filter(Boolean).length)),
    files: files.length,
    commits: unique(changes.map((change) => change.commit)).length,
    sessions: unique(edits.flatMap((edit) => edit.session ?? [])).length,
    prompts: unique(edits.flatMap((edit) => edit.prompt ?? [])).length,
  };
}
