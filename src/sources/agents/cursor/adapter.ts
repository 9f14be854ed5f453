import path from 'node:path';
import type { Environment } from '../../../util/environment.ts';
import type { AgentAdapter } from '../adapter.ts';
import { findFiles } from '../common/find.ts';

const TRANSCRIPTS = [/./, /^agent-transcripts$/];
const SESSION = /^[^.]+$/;
/** Early clients wrote plain text, which the reader reports. */
const LOG = /\.(?:jsonl|txt)$/;

function folderOf({ variables, home }: Environment): string {
  return path.resolve(variables.CURSOR_CONFIG_DIR || path.join(home, '.cursor'), 'projects');
}

/** Only the transcripts are read. One of Cursor's databases holds sign-in tokens, and none is opened. */
export const cursor: AgentAdapter = {
  id: 'cursor',
  parserVersion: 1,
  commandVariables: ['CURSOR_AGENT', 'CURSOR_SANDBOX'],
  logFolders: (environment) => [{ path: folderOf(environment), depth: 4 }],
  findLogs: (environment, onError) =>
    [[LOG], [SESSION, LOG], [SESSION, /^subagents$/, LOG]].flatMap((below) =>
      findFiles(folderOf(environment), [...TRANSCRIPTS, ...below], onError),
    ),
  logId: (log) => log,
  editTraits: (tool) => ({ replacesWholeFile: tool === 'Write', mayEvenOutLineEndings: false, lacksResult: true }),
  loadReader: () => import('./reader.ts'),
};
