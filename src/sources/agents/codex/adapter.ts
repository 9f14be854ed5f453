import path from 'node:path';
import type { Environment } from '../../../util/environment.ts';
import type { AgentAdapter } from '../adapter.ts';
import { findFiles } from '../common/find.ts';

const DATE = /^\d+$/;
const ROLLOUT = /^rollout-.*\.jsonl?(?:\.\w+)?$/;

function folderOf({ variables, home }: Environment, name: string): string {
  return path.resolve(variables.CODEX_HOME || path.join(home, '.codex'), name);
}

export const codex: AgentAdapter = {
  id: 'codex',
  parserVersion: 3,
  commandVariables: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  logFolders: (environment) => [{ path: folderOf(environment, 'sessions'), depth: 3 }],
  findLogs: (environment, onError) => [
    ...findFiles(folderOf(environment, 'sessions'), { folders: [DATE, DATE, DATE], file: ROLLOUT }, onError),
    ...findFiles(folderOf(environment, 'archived_sessions'), { file: ROLLOUT }, onError),
  ],
  // Archiving a thread moves its log, and compressing it adds to its name.
  logId: (log) => path.basename(log, '.zst'),
  editTraits: () => ({ replacesWholeFile: false, mayEvenOutLineEndings: true }),
  loadReader: () => import('./reader.ts'),
};
