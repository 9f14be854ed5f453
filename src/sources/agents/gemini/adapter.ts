import path from 'node:path';
import type { Environment } from '../../../util/environment.ts';
import type { AgentAdapter } from '../adapter.ts';
import { findFiles } from '../common/find.ts';

const CHATS = [/./, /^chats$/];
const LOG = /\.jsonl?$/;

function folderOf({ variables, home }: Environment): string {
  return path.resolve(variables.GEMINI_CLI_HOME || home, '.gemini', 'tmp');
}

export const gemini: AgentAdapter = {
  id: 'gemini',
  parserVersion: 2,
  logFolders: (environment) => [{ path: folderOf(environment), depth: 3 }],
  findLogs: (environment, onError) => [
    ...findFiles(folderOf(environment), [...CHATS, LOG], onError),
    // Subagents' logs, in a folder named after their session.
    ...findFiles(folderOf(environment), [...CHATS, /^[^.]+$/, LOG], onError),
  ],
  logId: (log) => log,
  editTraits: (tool) => ({ replacesWholeFile: tool === 'write_file', mayEvenOutLineEndings: tool === 'replace' }),
  loadReader: () => import('./reader.ts'),
};
