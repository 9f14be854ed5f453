import path from 'node:path';
import type { Environment } from '../../../util/environment.ts';
import type { AgentAdapter } from '../adapter.ts';
import { findFiles } from '../common/find.ts';

/** Subagents' logs lie in a folder named after their session. */
const LAYOUT = { folders: [/./, /^chats$/, /^[^.]+$/], minDepth: 2, file: /\.jsonl?$/ };

/** Under the sandbox of macOS, the client keeps its logs below `.cache`. */
function foldersOf({ variables, home }: Environment): string[] {
  return ['', '.cache'].map((place) => path.resolve(variables.GEMINI_CLI_HOME || home, place, '.gemini', 'tmp'));
}

export const gemini: AgentAdapter = {
  id: 'gemini',
  parserVersion: 3,
  commandVariables: ['GEMINI_CLI'],
  logFolders: (environment) => foldersOf(environment).map((folder) => ({ path: folder, depth: 3 })),
  findLogs: (environment, onError) => foldersOf(environment).flatMap((folder) => findFiles(folder, LAYOUT, onError)),
  logId: (log) => log,
  editTraits: (tool) => ({ replacesWholeFile: tool === 'write_file', mayEvenOutLineEndings: tool === 'replace' }),
  loadReader: () => import('./reader.ts'),
};
