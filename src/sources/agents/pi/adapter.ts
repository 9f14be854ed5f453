import path from 'node:path';
import { type Environment, expandHome } from '../../../util/environment.ts';
import type { AgentAdapter } from '../adapter.ts';
import { findFiles } from '../common/find.ts';

const LOG = /\.jsonl$/;

/** The usual folder has a subfolder for each project, and a folder that the user names has none. */
function foldersOf({ variables, home }: Environment): { path: string; depth: number }[] {
  const resolve = (folder: string): string => path.resolve(expandHome(folder, home));
  const usual = { path: path.join(resolve(variables.PI_CODING_AGENT_DIR || '~/.pi/agent'), 'sessions'), depth: 1 };
  const named = variables.PI_CODING_AGENT_SESSION_DIR;
  return named ? [usual, { path: resolve(named), depth: 0 }] : [usual];
}

export const pi: AgentAdapter = {
  id: 'pi',
  parserVersion: 1,
  commandVariables: ['PI_CODING_AGENT'],
  logFolders: foldersOf,
  findLogs: (environment, onError) =>
    foldersOf(environment).flatMap(({ path: folder, depth }) =>
      findFiles(folder, { folders: depth ? [/./] : [], file: LOG }, onError),
    ),
  logId: (log) => path.basename(log),
  editTraits: (tool) => ({ replacesWholeFile: tool === 'write', mayEvenOutLineEndings: tool === 'edit' }),
  loadReader: () => import('./reader.ts'),
};
