import type { Run } from '../lsp/protocol.ts';

/** The commands that have something to show for a line. */
export function actionsFor(run: Run): { label: string; command: string }[] {
  return [
    run.hasEdit && { label: 'Show the edit', command: 'ccBlame.showEdit' },
    run.commit && { label: 'Show the commit', command: 'ccBlame.showCommit' },
    run.session && { label: 'Show the session’s lines', command: 'ccBlame.showSessionLines' },
    run.resume && { label: 'Resume', command: 'ccBlame.resumeSession' },
  ].flatMap((action) => action || []);
}
