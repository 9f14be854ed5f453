import type { LineDetails } from '../lsp/protocol.ts';

/** The commands that have something to show for a line. */
export function listActions(line: LineDetails): { label: string; command: string }[] {
  return [
    line.hasEdit && { label: 'Show the edit', command: 'ccBlame.showEdit' },
    line.commit && { label: 'Show the commit', command: 'ccBlame.showCommit' },
    line.session && { label: 'Show the session’s lines', command: 'ccBlame.showSessionLines' },
    line.resume && { label: 'Resume', command: 'ccBlame.resumeSession' },
  ].flatMap((action) => action || []);
}
