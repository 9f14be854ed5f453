import path from 'node:path';
import { CLAUDE_CODE } from '../../../model/event.ts';
import type { AgentAdapter, AgentLog } from '../adapter.ts';
import { findFiles, type OnError } from '../common/find.ts';
import { COWORK_DEPTH, findCoworkFolders, findTaskFolders, namedFolders } from './config-folders.ts';
import type { ReadingState } from './state.ts';

/** The levels cover `<project>/<session>/subagents/`, and leave room for what newer clients put below that. */
const FOLDERS = [/./, ...Array<RegExp>(4).fill(/^(?!(?:tool-results|memory)$)/)];

const projectsIn = (folder: string): string => path.join(folder, 'projects');

export const claudeCode: AgentAdapter<ReadingState> = {
  id: CLAUDE_CODE,
  parserVersion: 7,
  commandVariables: ['CLAUDE_CODE_SESSION_ID'],
  logFolders: (environment) => [
    ...namedFolders(environment).map((folder) => ({ path: projectsIn(folder), depth: FOLDERS.length })),
    ...findCoworkFolders(environment).map((folder) => ({ path: folder, depth: COWORK_DEPTH })),
  ],
  findLogs: (environment, onError) =>
    [
      ...namedFolders(environment),
      ...findCoworkFolders(environment).flatMap((folder) => findTaskFolders(folder)),
    ].flatMap((folder) => findTranscripts(folder, onError)),
  // Entering a worktree moves a transcript to another project's folder.
  logId: (transcript) => path.basename(transcript),
  editTraits: (tool) => ({ replacesWholeFile: tool === 'Write', mayEvenOutLineEndings: tool === 'Edit' }),
  loadReader: () => import('./file.ts'),
};

export function findTranscripts(configFolder: string, onError: OnError): AgentLog[] {
  return findFiles(projectsIn(configFolder), { folders: FOLDERS, minDepth: 0, file: /\.jsonl$/ }, onError);
}
