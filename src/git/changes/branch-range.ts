import type { Repository } from '../repository.ts';
import { askGit } from '../run.ts';

const USUAL_BASES = ['origin/HEAD', 'main', 'master', 'origin/main', 'origin/master'];

/**
 * Finds the range that holds the current branch's own commits, such as `main..HEAD`. Returns null when there are none.
 */
export async function findBranchRange({ root }: Repository): Promise<string | null> {
  for (const base of USUAL_BASES) {
    const ahead = await askGit(root, ['rev-list', '--count', `${base}..HEAD`, '--']);
    if (ahead !== null) return Number(ahead) > 0 ? `${base}..HEAD` : null;
  }
  return null;
}
