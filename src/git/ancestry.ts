import { maxAge } from './log.ts';
import type { Repository } from './repository.ts';
import { git, tryGit } from './run.ts';

export interface DatedCommit {
  id: string;
  committed: number;
  parents: string[];
}

const LIST = ['rev-list', '--timestamp', '--parents'];

/** Exactly the commits that can be reached from `tips` without passing one that is older than `since`. */
export async function listAncestry({ root }: Repository, tips: string[], since: number): Promise<DatedCommit[]> {
  return parseRows(await git(root, [...LIST, maxAge(since), '--stdin'], { input: `${tips.join('\n')}\n` }));
}

/**
 * Like `listAncestry`, but leaves out what is behind the `known` commits, which git may have pruned. The list can be
 * incomplete.
 */
export async function listNewAncestry(
  { root }: Repository,
  tips: string[],
  since: number,
  known: string[],
): Promise<DatedCommit[]> {
  const input = `${[...tips, ...known.map((id) => `^${id}`)].join('\n')}\n`;
  const args = [...LIST, maxAge(since), '--ignore-missing', '--stdin'];
  const { exitCode, stdout } = await tryGit(root, args, { input, isProbe: true });
  return exitCode === 0 ? parseRows(stdout) : [];
}

function parseRows(output: Buffer): DatedCommit[] {
  return (output.toString().match(/.+/g) ?? []).map((row) => {
    const [seconds, id = '', ...parents] = row.split(' ');
    return { id, committed: Number(seconds) * 1000, parents };
  });
}
