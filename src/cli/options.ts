import { type Command, Option, type OptionValues } from 'commander';
import type { BlameSettings } from '../engine/index.ts';

export interface EvidenceOptions {
  auditLog?: string[];
}

/** The options that an action gets from the command that `Define` sets up. */
export type OptionsOf<Define extends (command: Command) => { opts: () => object }> = ReturnType<
  ReturnType<Define>['opts']
>;

export type BlameFlags = OptionsOf<typeof addBlameOptions<[], Record<never, never>>> & { L?: string[] };

export const AUDIT_LOG = new Option('--audit-log <file>', 'also read this audit log (repeatable)').argParser(collect);

export function collect(value: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), value];
}

/** Adds the options that blame and `why` share. They are those of git blame, except `-L`, and `--audit-log`. */
export function addBlameOptions<Args extends unknown[], Values extends OptionValues>(command: Command<Args, Values>) {
  return command
    .option('--rev <rev>', 'read files from this commit, not from the working tree')
    .option('-w', 'look through changes of layout: white space, quotes and wrapping')
    .option('-M', 'follow lines moved within a file; -M50 asks for 50 letters or digits in them')
    .option(
      '-C',
      'follow lines moved or copied from other files (up to three times, to look further)',
      (_: string, times?: number) => (times ?? 0) + 1,
    )
    .addOption(new Option('--move-score <count>').hideHelp())
    .addOption(new Option('--copy-score <count>').hideHelp())
    .option('--ignore-rev <rev>', 'look through this commit (repeatable)', collect)
    .option(
      '--ignore-revs-file <file>',
      'look through the commits in this file, besides .git-blame-ignore-revs',
      collect,
    )
    .addOption(AUDIT_LOG);
}

export function toBlameSettings(flags: BlameFlags): Omit<BlameSettings, 'folder'> {
  return {
    revision: flags.rev,
    ranges: flags.L,
    ignoreWhitespace: flags.w,
    detectMoves: flags.M,
    detectCopies: Number(flags.C ?? 0),
    moveScore: flags.moveScore,
    copyScore: flags.copyScore,
    ignoreRevisions: flags.ignoreRev,
    ignoreRevisionsFiles: flags.ignoreRevsFile,
  };
}
