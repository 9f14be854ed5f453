import path from 'node:path';
import type { Environment } from '../../../util/environment.ts';
import type { AgentAdapter } from '../adapter.ts';
import { findFiles } from '../common/find.ts';

function folderOf({ variables, home }: Environment): string {
  return path.resolve(variables.COPILOT_HOME || path.join(home, '.copilot'), 'session-state');
}

export const copilot: AgentAdapter = {
  id: 'copilot',
  parserVersion: 3,
  commandVariables: ['COPILOT_CLI'],
  logFolders: (environment) => [{ path: folderOf(environment), depth: 1 }],
  findLogs: (environment, onError) => [
    ...findFiles(folderOf(environment), { folders: [/./], file: /^events\.jsonl$/ }, onError),
    // Older clients gave a session no folder.
    ...findFiles(folderOf(environment), { file: /\.jsonl$/ }, onError),
    // The format of the first clients is not read, and the reader reports that.
    ...findFiles(path.join(folderOf(environment), '../history-session-state'), { file: /\.json$/ }, onError),
  ],
  logId: (log) => log,
  editTraits: (tool) => ({ replacesWholeFile: tool === 'create', mayEvenOutLineEndings: tool !== 'create' }),
  loadReader: () => import('./reader.ts'),
};
