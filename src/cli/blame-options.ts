import type { Command } from 'commander';
import type { BlameOptions } from '../git/blame.ts';
import { findIgnoredRevisions } from '../git/ignored-revisions.ts';
import type { Snapshot } from '../pipeline/snapshot.ts';

/** The values of the options that `addBlameOptions` adds. */
export interface BlameFlags {
  rev?: string;
  w?: boolean;
  M?: boolean;
  C?: number;
  ignoreRev?: string[];
  ignoreRevsFile?: string[];
}

export function collect(value: string, values: string[] = []): string[] {
  return [...values, value];
}

/** The options that git blame has too, but for `-L`. */
export function addBlameOptions(command: Command): Command {
  return command
    .option('--rev <rev>', 'read files from this commit, not from the working tree')
    .option('-w', 'look through changes of layout: white space, quotes and wrapping')
    .option('-M', 'follow lines moved within a file')
    .option(
      '-C',
      'follow lines moved or copied from other files (up to three times, to look further)',
      (_: string, times?: number) => (times ?? 0) + 1,
    )
    .option('--ignore-rev <rev>', 'look through this commit (repeatable)', collect)
    .option(
      '--ignore-revs-file <file>',
      'look through the commits in this file, besides .git-blame-ignore-revs',
      collect,
    );
}

export async function readBlameOptions(
  { repository, config }: Snapshot,
  flags: BlameFlags,
  ranges: string[],
): Promise<BlameOptions> {
  const asked = { revisions: flags.ignoreRev ?? [], files: flags.ignoreRevsFile ?? [] };
  return {
    flags: [...(flags.w ? ['-w'] : []), ...(flags.M ? ['-M'] : []), ...Array<string>(flags.C ?? 0).fill('-C')],
    ranges,
    ignored: repository ? await findIgnoredRevisions(repository, config, asked) : [],
  };
}
