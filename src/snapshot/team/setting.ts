import { type GitConfig, isOff } from '../../git/repository.ts';

export const USE_SHARED = 'cc-blame.useshared';

/** Whether evidence that came through git counts: teammates' refs, git-ai's notes and Entire's checkpoints. */
export function usesShared(config: GitConfig): boolean {
  return !isOff(config, USE_SHARED);
}
