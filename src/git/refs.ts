import { textOrNull } from '../util/small-files.ts';
import type { Repository } from './repository.ts';
import { askGit } from './run.ts';

/** The commits that the local branches are at, one to a line. */
export function listBranchTips({ root }: Repository): Promise<string | null> {
  return askGit(root, ['rev-parse', '--branches']);
}

/** The commits at which a shallow clone's history is cut off. */
export function readBoundary({ shallow, commonFolder }: Repository): string[] {
  return shallow ? (textOrNull(`${commonFolder}/shallow`)?.match(/^[0-9a-f]+$/gm) ?? []) : [];
}
