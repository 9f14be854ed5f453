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

/** The result of `cc-blame --json PATH…`. */
export interface BlameJson {
  schema: SchemaNumberJson;
  /** The totals count the lines in `files`. */
  totals: TotalsJson;
  files: {
    /** The path starts at the repository's root, or is absolute for a file outside any repository. */
    path: string;
    kind: FileKindJson;
    /** Whether git knows the file. If it does not, the answer comes from recorded events alone. */
    versioned: boolean;
    /** Whether the file is a lock file, or has the attribute linguist-generated or linguist-vendored. */
    generated: boolean;
    /** Whether a clean filter, such as Git LFS's, hides the text from git. The file then counts as binary. */
    filtered: boolean;
    /** The ranges ascend, and cover each line asked for exactly once. A binary or deleted file has none. */
    ranges: RangeJson[];
    /** The verdict on the latest change to the file, even if that only deleted lines. */
    lastTouched: VerdictJson;
  }[];
}

/** The result of `cc-blame why PLACE… --json`, or of `why - --json` for a trace. */
export interface WhyJson {
  schema: SchemaNumberJson;
  /** The files asked about, in the order in which they were first named. */
  files: {
    /** The path starts at the repository's root, or is absolute for a file outside any repository. */
    path: string;
    /** The lines that were asked about, in ascending order. */
    ranges: ExplainedRangeJson[];
  }[];
  /** For `why -`, each distinct frame of the trace is listed in order. The verdicts on their lines are in `files`. */
  frames?: FrameJson[];
}

export interface FrameJson {
  /** The file as the trace names it. For Java, it is made of the class's package and the file's name. */
  file: string;
  line: CountJson;
  column: CountJson | null;
  function: string | null;
  /** A frame is `ambiguous` if several files fit, `outside` if none does, and `missing` if its line does not exist. */
  status: 'found' | 'ambiguous' | 'missing' | 'outside';
  /** The path of the one file that fits, from the repository's root. */
  path: string | null;
  /** The files that fit equally. */
  candidates: string[];
  /** Whether no other frame's line was written later. */
  newest: boolean;
}

export interface ExplainedRangeJson extends RangeJson {
  /** A sentence that states the verdict. The wording may change. */
  summary: string;
  /** A text that says what the verdict rests on. The wording may change. */
  grounds: string;
  /** One line says what the lines are for. It comes from the reasons, the session's title or the commit's subject. */
  purpose: string | null;
  /** The words that led to the edit, oldest first. Their length is limited, and secrets are redacted. */
  reasons: {
    /**
     * The user's words are a `prompt`, `feedback` given with a refusal, or an `answer` to the agent's question. A
     * `proposal` is the reply that a short prompt answered, a `plan` was approved or pasted, and a `document` is the
     * opening of one that a prompt named. `narration` is what the agent said on the way to the edit, a `task` is what
     * it told a subagent to do, and a `summary` is the message with which it closed the edit's turn.
     */
    kind: 'prompt' | 'proposal' | 'plan' | 'feedback' | 'answer' | 'narration' | 'task' | 'document' | 'summary';
    text: string;
    time: TimeJson;
  }[];
  /** The first line of the commit's message. */
  subject: string | null;
  /** The user's prompt that led to the edit, with secrets redacted. */
  prompt: string | null;
  /** What the subagent was told to do. */
  task: string | null;
  /** The name that the user or the agent gave the session. */
  title: string | null;
  permissionMode: string | null;
  /** The shell command that made the edit, with secrets redacted. */
  command: string | null;
  /** The edit's hunks that hold these lines, or else all of its hunks. Each hunk is a list of diff rows. */
  hunks: DiffRowJson[][];
  /** The absolute paths that the turn read before the edit, in order. It is null if turns cannot be told apart. */
  reads: string[] | null;
  /** The other absolute paths that the session had read by then. The list is null when `reads` is. */
  earlierReads: string[] | null;
  /** The shell command that resumes the session, or null once the session's transcript is gone. */
  resume: string | null;
  /** The folder to run `resume` in. */
  resumeFolder: string | null;
  /** The audit log that the edit came from. */
  auditLog: string | null;
}

/** The result of `cc-blame report --json`. */
export interface ReportJson {
  schema: SchemaNumberJson;
  /** The totals count the added lines. */
  totals: TotalsJson;
  /** What was compared. With no option the scope is `staged`, or `worktree` when nothing is staged. */
  scope: 'staged' | 'worktree' | 'range';
  /** The commit that a range's diff starts from. It is null for other scopes, or if the range has no base. */
  base: CommitIdJson | null;
  /** The commit that a range's diff ends at. It is null for other scopes. */
  end: CommitIdJson | null;
  /** Every changed file is listed. */
  files: (Pick<BlameJson['files'][number], 'generated' | 'filtered' | 'lastTouched'> & {
    /** The path starts at the repository's root. */
    path: string;
    /** The file's former path, or null unless the status is `renamed`. */
    oldPath: string | null;
    status: FileStatusJson;
    kind: FileKindJson;
    /** The added lines are counted by who wrote them. */
    added: LineCountsJson;
    /** The removed lines are counted by who removed them. */
    removed: LineCountsJson;
    /** The reasons why a reviewer should not miss an agent's change to this file, the weightiest first. */
    readFirst: {
      kind: 'rewrote' | 'sensitive' | 'deleted-tests' | 'skipped-tests' | 'untested';
      /** Whether the agent's part is only a guess. */
      guessed: boolean;
      /** How many of people's lines, or how many tests, the reason is about. */
      count: CountJson | null;
      /** The summary is worded for people, and the wording may change. */
      summary: string;
    }[];
    /** The ranges of added lines ascend, numbered as in the new text. A binary or deleted file has none. */
    ranges: RangeJson[];
  })[];
}

/** The result of `cc-blame report --by GROUP --json`, or of a report with --since or --until. */
export interface PeriodJson {
  schema: SchemaNumberJson;
  by: 'month' | 'person' | 'agent' | 'model' | 'session';
  since: TimeJson | null;
  until: TimeJson | null;
  /** The commit in which lines survive. */
  end: CommitIdJson;
  /** Months are in order. Other groups have the most lines first, and the group whose key is null last. */
  groups: (SurvivalJson & {
    /** The key is a local month such as 2026-03, a name or a session's id. It is null for lines that have none. */
    key: string | null;
  })[];
  /** The total counts the lines of all groups. */
  total: SurvivalJson;
  /** The lines of generated files, which are in no group. */
  generated: SurvivalJson;
}

export interface SurvivalJson {
  /** The committed lines written in the period, guesses included. A rebased or squashed copy counts once. */
  written: LineCountsJson;
  /** The written lines that still stand in the commit `end`. */
  surviving: LineCountsJson;
  /** How many of the written and of the surviving lines are guesses. */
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
