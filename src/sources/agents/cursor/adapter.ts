import path from 'node:path';
import type { Environment } from '../../../util/environment.ts';
import type { AgentAdapter } from '../adapter.ts';
import { findFiles } from '../common/find.ts';

/** Early clients wrote plain text, which the reader reports. */
const LAYOUT = {
  folders: [/./, /^agent-transcripts$/, /^[^.]+$/, /^subagents$/],
  minDepth: 2,
  file: /\.(?:jsonl|txt)$/,
};

function folderOf({ variables, home }: Environment): string {
  return path.resolve(variables.CURSOR_CONFIG_DIR || path.join(home, '.cursor'), 'projects');
}

/** Only the transcripts are read. One of Cursor's databases holds sign-in tokens, and none is opened. */
export const cursor: AgentAdapter = {
  id: 'cursor',
  parserVersion: 1,
  commandVariables: ['CURSOR_AGENT', 'CURSOR_SANDBOX'],
  logFolders: (environment) => [{ path: folderOf(environment), depth: 4 }],
  findLogs: (environment, onError) => findFiles(folderOf(environment), LAYOUT, onError),
  logId: (log) => log,
  editTraits: (tool) => ({ replacesWholeFile: tool === 'Write', mayEvenOutLineEndings: false, lacksResult: true }),
  loadReader: () => import('./reader.ts'),
};
