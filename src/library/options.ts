// The options of the library's functions. These types are published, so this file imports nothing.

export interface CommonOptions {
  /** The folder that picks the repository, and that relative paths start from. Defaults to the current one. */
  cwd?: string;
  /** The whole environment of cc-blame and of git, as `child_process` takes it. Defaults to `process.env`. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Aborting it stops git, and rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** More audit logs to read, as `--audit-log` names them. */
  auditLogs?: readonly string[];
  /** Setting it to false leaves out prompts, agents' words, session titles and commands, as `--no-prompts` does. */
  prompts?: boolean;
  /** Gets each warning, such as that the clone is shallow. Without it, warnings are dropped. */
  onWarning?: (message: string) => void;
}

export interface WhyOptions extends CommonOptions {
  /** Reads files from this commit, not from the working tree. */
  rev?: string;
  /** Looks through changes of layout, as `-w` does. */
  ignoreWhitespace?: boolean;
  /** Follows lines moved within a file, as `-M` does. */
  detectMoves?: boolean;
  /** How many times `-C` is given, which follows lines moved or copied from other files. */
  detectCopies?: 0 | 1 | 2 | 3;
  /** Commits to look through, as `--ignore-rev` names them. */
  ignoreRevs?: readonly string[];
  /** Files that list such commits, as `--ignore-revs-file` names them. */
  ignoreRevsFiles?: readonly string[];
}

export interface BlameOptions extends WhyOptions {
  /** Limits the answer to these ranges of lines, each as `-L` takes it: `10,20` or `:total`. */
  lines?: readonly string[];
  /** Limits the answer to one session's lines. The value is any unique start of its id, or `last`. */
  session?: string;
  /** Judges this text in place of the one file on disk. */
  contents?: string | Uint8Array;
}

interface Selection {
  /** Limits the report to these files, folders or globs. */
  paths?: readonly string[];
  /** Limits the report to one session's changes. The value is any unique start of its id, or `last`. */
  session?: string;
}

export interface ReportOptions extends CommonOptions, Selection {
  /** Commits, such as `main..HEAD`, or one commit. The default is what is staged, or else the working tree. */
  range?: string;
  /** What is staged, even if that is nothing. */
  staged?: boolean;
  /** All uncommitted changes, untracked files included. */
  worktree?: boolean;
}

/** Any of `since`, `until` and `by` makes `report` count the lines of a period. */
export type PeriodOptions = CommonOptions & Period & (Has<'since'> | Has<'until'> | Has<'by'>);

interface Period extends Selection {
  /** Limits the count to the commits of this range. */
  range?: string;
  /** A moment, or a text that `--since` takes, such as `3 months ago`. */
  since?: string | Date;
  until?: string | Date;
  /** How to group the lines. The default is `month`. */
  by?: 'month' | 'person' | 'agent' | 'model' | 'session';
}

type Has<Name extends keyof Period> = Required<Pick<Period, Name>>;

/** What a call rejects with when the command would exit with 2. `message` is the command's too. */
export interface CcBlameError extends Error {
  /** What to do next. */
  readonly hint: string;
}
