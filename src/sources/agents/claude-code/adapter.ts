import path from 'node:path';
import { CLAUDE_CODE } from '../../../model/event.ts';
import type { AgentAdapter } from '../adapter.ts';
import { COWORK_DEPTH, findCoworkFolders, findTaskFolders, namedFolders } from './config-folders.ts';
import { findTranscripts, MAX_DEPTH } from './find.ts';
import type { ReadingState } from './state.ts';

const projectsIn = (folder: string): string => path.join(folder, 'projects');

export const claudeCode: AgentAdapter<ReadingState> = {
  id: CLAUDE_CODE,
  parserVersion: 7,
  commandVariables: ['CLAUDE_CODE_SESSION_ID'],
  logFolders: (environment) => [
    ...namedFolders(environment).map((folder) => ({ path: projectsIn(folder), depth: MAX_DEPTH })),
    ...findCoworkFolders(environment).map((folder) => ({ path: folder, depth: COWORK_DEPTH })),
  ],
  findLogs: (environment, onError) =>
    [
      ...namedFolders(environment),
      ...findCoworkFolders(environment).flatMap((folder) => findTaskFolders(folder)),
    ].flatMap((folder) => findTranscripts(projectsIn(folder), onError)),
  // Entering a worktree moves a transcript to another project's folder.
  logId: (transcript) => path.basename(transcript),
  editTraits: (tool) => ({ replacesWholeFile: tool === 'Write', mayEvenOutLineEndings: tool === 'Edit' }),
  loadReader: () => import('./file.ts'),
};
