import path from 'node:path';
import { CLAUDE_CODE } from '../../../model/event.ts';
import type { Environment } from '../../../util/environment.ts';
import type { AgentAdapter } from '../adapter.ts';
import { findTranscripts, MAX_DEPTH } from './find.ts';
import type { ReadingState } from './state.ts';

const projectsFolder = ({ claudeFolder }: Environment): string => path.join(claudeFolder, 'projects');

export const claudeCode: AgentAdapter<ReadingState> = {
  id: CLAUDE_CODE,
  parserVersion: 4,
  logFolders: (environment) => [{ path: projectsFolder(environment), depth: MAX_DEPTH }],
  findLogs: (environment, onError) => findTranscripts(projectsFolder(environment), onError),
  // Entering a worktree moves a transcript to another project's folder.
  logId: (transcript) => path.basename(transcript),
  editTraits: (tool) => ({ replacesWholeFile: tool === 'Write', mayEvenOutLineEndings: tool === 'Edit' }),
  loadReader: () => import('./file.ts'),
};
