import { type Command, Option } from 'commander';
import type { BlameSettings } from '../engine/index.ts';

export interface EvidenceOptions {
  auditLog?: string[];
}

/** The values of the options that `addBlameOptions` adds, and of `-L`. */
export interface BlameFlags {
  L?: string[];
  rev?: string;
  w?: boolean;
  M?: boolean;
  C?: number;
  moveScore?: string;
  copyScore?: string;
  ignoreRev?: string[];
  ignoreRevsFile?: string[];
}

export function collect(value: string, values: string[] = []): string[] {
  return [...values, value];
}

export function addEvidenceOptions(command: Command): Command {
  return command.option('--audit-log <file>', 'also read this audit log (repeatable)', collect);
}

/** Adds the options that git blame has too, except `-L`. */
export function addBlameOptions(command: Command): Command {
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
    );
}

export function toBlameSettings(flags: BlameFlags): Omit<BlameSettings, 'folder'> {
  return {
    revision: flags.rev,
    ranges: flags.L,
    ignoreWhitespace: flags.w,
    detectMoves: flags.M,
    detectCopies: flags.C,
    moveScore: flags.moveScore,
    copyScore: flags.copyScore,
    ignoreRevisions: flags.ignoreRev,
    ignoreRevisionsFiles: flags.ignoreRevsFile,
  };
}
