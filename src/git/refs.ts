import fs from 'node:fs';
import type { Repository } from './repository.ts';
import { askGit } from './run.ts';

/** False only when certainly no ref starts with one of these. It runs no git process, because every answer asks. */
export function mayHaveRefs({ commonFolder }: Repository, starts: readonly string[]): boolean {
  if ([...starts, 'reftable'].some((name) => fs.existsSync(`${commonFolder}/${name}`))) return true;
  const packed = packedRefs(commonFolder);
  return starts.some((start) => packed.includes(` ${start}`));
}

/** False only when there is certainly no branch but the one that is checked out. */
export function mayHaveOtherBranches({ commonFolder, gitFolder }: Repository): boolean {
  try {
    const packed =
      packedRefs(commonFolder)
        .toString()
        .match(/(?<= refs\/heads\/).*/g) ?? [];
    const head = fs.readFileSync(`${gitFolder}/HEAD`, 'utf8');
    return [...packed, ...fs.readdirSync(`${commonFolder}/refs/heads`)].some(
      (name) => head !== `ref: refs/heads/${name}\n`,
    );
  } catch {
    // As with reftable.
    return true;
  }
}

/** The commits that the local branches are at, one to a line. */
export async function listBranchTips(repository: Repository): Promise<string> {
  if (!mayHaveOtherBranches(repository)) return repository.head ?? '';
  return (await askGit(repository.root, ['rev-parse', '--branches'])) ?? '';
}

function packedRefs(commonFolder: string): Buffer {
  const file = `${commonFolder}/packed-refs`;
  return fs.existsSync(file) ? fs.readFileSync(file) : Buffer.alloc(0);
}
