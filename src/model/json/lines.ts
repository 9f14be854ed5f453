// The results of blame, `why` and `report`.
import type {
  CommitIdJson,
  CountJson,
  DiffRowJson,
  FileKindJson,
  FileStatusJson,
  SchemaNumberJson,
  TimeJson,
} from './common.ts';
import type { LineCountsJson, RangeJson, TotalsJson, VerdictJson } from './verdicts.ts';

/** `cc-blame --json PATH…` */
export interface BlameJson {
  schema: SchemaNumberJson;
  /** Of the lines in `files`. */
  totals: TotalsJson;
  files: {
    /** From the repository's root; absolute for a file outside any repository. */
    path: string;
    kind: FileKindJson;
    /** False when git does not know the file, and the answer comes from events alone. */
    versioned: boolean;
    /** True for lock files, and for paths with the attribute linguist-generated or linguist-vendored. */
    generated: boolean;
    /** True when a clean filter, such as that of Git LFS, hides the text from git. The file then counts as binary. */
    filtered: boolean;
    /** Ascending. Every line is in exactly one; with -L, every line asked for. Empty for a binary or deleted file. */
    ranges: RangeJson[];
    /** For the latest change to the file, deletions included. */
    lastTouched: VerdictJson;
  }[];
}

/** `cc-blame why PLACE… --json`, or `why - --json` for a trace */
export interface WhyJson {
  schema: SchemaNumberJson;
  /** The files asked about, in the order in which they were first named. */
  files: {
    /** From the repository's root; absolute for a file outside any repository. */
    path: string;
    /** The lines asked about, ascending. */
    ranges: ExplainedRangeJson[];
  }[];
  /** Only for `why -`: each distinct frame of the trace, in its order. The verdicts on their lines are in `files`. */
  frames?: FrameJson[];
}

export interface FrameJson {
  /** As the trace has it. For Java, it is made of the class's package and the file's name. */
  file: string;
  line: CountJson;
  column: CountJson | null;
  function: string | null;
  /** ambiguous: several files fit equally. missing: the file has no such line. outside: no file of the repository fits. */
  status: 'found' | 'ambiguous' | 'missing' | 'outside';
  /** The one file that fits, from the repository's root. */
  path: string | null;
  /** The files that fit equally. */
  candidates: string[];
  /** True when no other frame's line was written later. */
  newest: boolean;
}

export interface ExplainedRangeJson extends RangeJson {
  /** The verdict in a sentence. The wording may change. */
  summary: string;
  /** What it rests on, in words. The wording may change. */
  grounds: string;
  /**
   * One line that says what the lines are for, chosen from the reasons, the session's title and the commit's subject.
   */
  purpose: string | null;
  /** The words that led to the edit, oldest first: bounded, and with secrets redacted. */
  reasons: {
    /**
     * prompt, feedback (given with a refusal) and answer (to the agent's question) are the user's. proposal: the reply
     * that a short prompt answered. plan: one that was approved or pasted. narration: what the agent said on the way
     * to the edit. task: what it told a subagent to do. document: the opening of one that a prompt named.
     * summary: the message with which the agent closed the edit's turn.
     */
    kind: 'prompt' | 'proposal' | 'plan' | 'feedback' | 'answer' | 'narration' | 'task' | 'document' | 'summary';
    text: string;
    time: TimeJson;
  }[];
  /** The first line of the commit's message. */
  subject: string | null;
  /** The user's prompt behind it, with secrets redacted. */
  prompt: string | null;
  /** What the subagent was told to do. */
  task: string | null;
  /** The name that the user or the agent gave the session. */
  title: string | null;
  permissionMode: string | null;
  /** The shell command that made the edit, with secrets redacted. */
  command: string | null;
  /** The edit's hunks that hold these lines, or else all of them. Each is a list of diff rows. */
  hunks: DiffRowJson[][];
  /** Absolute paths read in that turn before the edit, in order. Null when the source does not tell turns apart. */
  reads: string[] | null;
  /** The other absolute paths that the session had read by then. Null when `reads` is. */
  earlierReads: string[] | null;
  /** The shell command that resumes the session. Null once its transcript is gone. */
  resume: string | null;
  /** The folder to run `resume` in. */
  resumeFolder: string | null;
  /** The audit log that the edit came from. */
  auditLog: string | null;
}

/** `cc-blame report --json` */
export interface ReportJson {
  schema: SchemaNumberJson;
  /** Of the added lines. */
  totals: TotalsJson;
  /** What was compared. With no option it is staged, or worktree when nothing is staged. */
  scope: 'staged' | 'worktree' | 'range';
  /**
   * For a range, the commit that the diff starts from. Null otherwise, and for a range that starts with the first
   * commit.
   */
  base: CommitIdJson | null;
  /** For a range, the commit that the diff ends at. Null otherwise. */
  end: CommitIdJson | null;
  /** Every changed file. */
  files: (Pick<BlameJson['files'][number], 'generated' | 'filtered' | 'lastTouched'> & {
    /** From the repository's root. */
    path: string;
    /** The former path; null unless the status is renamed. */
    oldPath: string | null;
    status: FileStatusJson;
    kind: FileKindJson;
    /** Added lines, by who wrote them. */
    added: LineCountsJson;
    /** Removed lines, by who removed them. */
    removed: LineCountsJson;
    /** Why a reviewer should not miss an agent's change to this file, the weightiest first. */
    readFirst: {
      kind: 'rewrote' | 'sensitive' | 'deleted-tests' | 'skipped-tests' | 'untested';
      /** True when the agent's part is only a guess. */
      guessed: boolean;
      /** Of people's lines, or of tests. */
      count: CountJson | null;
      /** For people; it may be reworded. */
      summary: string;
    }[];
    /** The added lines only, ascending, numbered as in the new text. Empty for a binary or deleted file. */
    ranges: RangeJson[];
  })[];
}

/** `cc-blame report --by GROUP --json`, or with --since or --until */
export interface PeriodJson {
  schema: SchemaNumberJson;
  by: 'month' | 'person' | 'agent' | 'model' | 'session';
  since: TimeJson | null;
  until: TimeJson | null;
  /** The commit in which lines survive. */
  end: CommitIdJson;
  /** Months in order; other groups with the most lines first, and the key null last. */
  groups: (SurvivalJson & {
    /**
     * A month in local time as 2026-03, a name, or a session's id. Null for the lines with no agent, model or session.
     */
    key: string | null;
  })[];
  /** Of all groups. */
  total: SurvivalJson;
  /** The lines of generated files, which are in no group. */
  generated: SurvivalJson;
}

export interface SurvivalJson {
  /** Committed lines written in the period, guesses included. A rebased or squashed copy counts once. */
  written: LineCountsJson;
  /** Those of them that still stand. */
  surviving: LineCountsJson;
  /** How many of each are guesses. */
  guessed: {
    written: LineCountsJson;
    surviving: LineCountsJson;
  };
  /** How many of people's lines no evidence covers. */
  uncovered: {
    written: CountJson;
    surviving: CountJson;
  };
}
