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
  parserVersion: 2,
  logFolders: (environment) => [{ path: folderOf(environment, 'sessions'), depth: 3 }],
  findLogs: (environment, onError) => [
    ...findFiles(folderOf(environment, 'sessions'), [DATE, DATE, DATE, ROLLOUT], onError),
    ...findFiles(folderOf(environment, 'archived_sessions'), [ROLLOUT], onError),
  ],
  // Archiving a thread moves its log.
  logId: (log) => path.basename(log),
  editTraits: () => ({ replacesWholeFile: false, mayEvenOutLineEndings: true }),
  loadReader: () => import('./reader.ts'),
};
