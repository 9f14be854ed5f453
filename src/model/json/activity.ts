// The results of `log`, `sessions`, `compare` and `surprises`.
import type {
  AgentJson,
  CommitIdJson,
  CountJson,
  EventSourceJson,
  OutcomeJson,
  PersonJson,
  SchemaNumberJson,
  SubagentJson,
  TimeJson,
} from './common.ts';

/** One line of the output of `cc-blame log --json`. */
export interface EventJson {
  /** When the call was made. */
  time: TimeJson;
  /**
   * `instructions` means that a CLAUDE.md or rule file was loaded, `stop` that the turn ended, and `gap` that the
   * recorder could not see what a command changed under `path`. `tool` is a call of no other kind.
   */
  kind: 'prompt' | 'instructions' | 'read' | 'edit' | 'shell' | 'subagent' | 'subagent-stop' | 'tool' | 'stop' | 'gap';
  agent: AgentJson;
  /** The agent's own id of the session, or null when there is none. */
  session: string | null;
  /** The subagent that made the call, started or stopped. It is null for the main agent, and if not known. */
  subagent: SubagentJson | null;
  /** The path is absolute, as it was recorded. */
  path: string | null;
  outcome: OutcomeJson;
  /** The agent's tool-use id or prompt id where there is one. A verdict's `event` refers to it. */
  id: string;
  /** Whether the source has times. If not, `time` is only a moment by which the event had happened. */
  timed: boolean;
  /** When the call's result came back. */
  ended: TimeJson | null;
  /** When an audit log has no session ids, this label names the stretch of activity between two pauses. */
  inferredSession: string | null;
  /** The `id`, and not the text, of the prompt that caused the event. */
  prompt: string | null;
  /** The agent's name for the tool, such as Edit or Bash. */
  tool: string | null;
  /** The prompt, the command, the subagent's task or the reason for a gap, with secrets redacted. */
  text: string | null;
  cwd: string | null;
  /** Whether an audit log kept only the start of the path. */
  pathIsCut: boolean;
  /** The absolute paths that an edit or a command wrote, or would have written. */
  written: string[];
  /** The places that hold the text given to --grep, or null without that option. */
  matches:
    | {
        /** The kind is the event's own, or that of the reason in which the text was found. */
        kind: string;
        /** The text that was found, with some of what stands around it. */
        text: string;
      }[]
    | null;
  /** Whether this is the start of a subagent that an audit log only suggests. */
  probable: boolean;
  /** The sources that recorded the event. */
  sources: EventSourceJson[];
}

/** The result of `cc-blame sessions --json`. */
export interface SessionsJson {
  schema: SchemaNumberJson;
  /** The latest session comes first. */
  sessions: SessionSummaryJson[];
  /** The coverage counts all sessions in scope, before --since, --until and --limit apply. */
  coverage: CoverageJson;
}

/** The result of `cc-blame sessions ID --json`. */
export interface SessionJson {
  /** The teammate who shared the session, if any. Only its committed work and shared prompts are then known. */
  sharedBy: PersonJson | null;
  /** The files in which the session deleted or replaced committed lines, those with the most first. */
  deleted: {
    /** The file's present path from the repository's root. */
    path: string;
    lines: CountJson;
    /** How many of `lines` are guesses. */
    guessed: CountJson;
    /** Whether the session deleted the file. */
    wholeFile: boolean;
  }[];
  schema: SchemaNumberJson;
  session: SessionSummaryJson;
  /** The turns are in order from the oldest. */
  turns: TurnJson[];
  /**
   * The repository's instruction files are sorted by whether they entered the session's context. The field is null when
   * the session did not run in this repository.
   */
  instructions: {
    entered: string[];
    neverEntered: string[];
    /** The records do not say whether these files entered the context. */
    unknown: string[];
  } | null;
  /** What became of the session's lines, or null when it wrote nothing in this repository. */
  fate: {
    uncommitted: CountJson;
    /** The lines that commits behind HEAD added. Each is either `stillThere` or `replaced`. */
    committed: CountJson;
    stillThere: CountJson;
    replaced: CountJson;
    /** The lines that survive only in commits that are not behind HEAD. */
    onOtherBranches?: CountJson;
    /** The lines that survive only in another worktree, uncommitted. */
    inOtherWorktrees?: CountJson;
    /** The lines that survive only in a stash. */
    stashed?: CountJson;
    /** Whether some of the lines counted are guesses. */
    guessed: boolean;
  } | null;
}

/** The result of `cc-blame compare --json`. */
export interface CompareJson {
  schema: SchemaNumberJson;
  /** The commit that divides the two sides, or null without --around. */
  around: {
    commit: CommitIdJson;
    /** The commit's committer time. */
    time: TimeJson;
    /** How many sessions were going on at that time. */
    leftOut: CountJson;
  } | null;
  /** The first session, or the sessions before the commit. */
  a: ComparedSideJson;
  /** The second session, or the sessions after the commit. */
  b: ComparedSideJson;
  /** The files that either side read, the most often read first. */
  files: (FileNameJson & {
    /** The count is null when it is not known what that side read. */
    a: ReadCountJson | null;
    /** The count is null when it is not known what that side read. */
    b: ReadCountJson | null;
  })[];
}

/** The result of `cc-blame surprises --json`. */
export interface SurprisesJson {
  schema: SchemaNumberJson;
  /** The file that was written last comes first. */
  surprises: (WrittenFileJson & {
    /**
     * The weightiest reason comes first. A file is `outside` if it is not in the project that the session ran in, and
     * `ignored` if git ignores it today.
     * @minItems 1
     */
    reasons: ('sensitive' | 'unexpected' | 'outside' | 'ignored')[];
    /** Why the file is sensitive. */
    sensitivity: 'secrets' | 'ci' | 'git' | 'claude-settings' | 'shell-startup' | null;
    /** The value of cc-blame.unexpected that it matches. */
    pattern: string | null;
    /** Whether an earlier run marked all of the file's writes as seen. */
    seen: boolean;
  })[];
  /** Claude Code's own files are listed here, the latest first. The list is empty with --new. */
  housekeeping: (WrittenFileJson & {
    kind: 'memory' | 'plan' | 'task-list' | 'scratch';
    /** The file's size now, or null when it is not on this disk. */
    bytes: CountJson | null;
  })[];
  coverage: CoverageJson;
}

export interface SessionSummaryJson {
  /** The agent's own id, or the label of an inferred session. */
  id: string;
  agent: AgentJson;
  /** Whether the session is inferred from the pauses in an audit log. */
  inferred: boolean;
  /** The name that the user or the agent gave the session, else its first prompt. */
  title: string | null;
  /** The git branch that the session was last on. */
  branch: string | null;
  /** The start and the end are null when the source has no times. */
  start: TimeJson | null;
  end: TimeJson | null;
  /** The number of prompts, or null when the source keeps none. */
  prompts: CountJson | null;
  sources: EventSourceJson[];
  /** The folders that the session ran in, in order. */
  folders: string[];
  /** The audit log, if git tracks it and no other source has the session. It may then be a colleague's. */
  trackedLog: string | null;
  /** The files that the session wrote, the most often written first. Denied and failed calls do not count. */
  written: (FileNameJson & {
    /** How often the file was written. */
    times: CountJson;
  })[];
}

/** A turn is a prompt and all that it caused. */
export interface TurnJson {
  /** Turns count from 1, as for `--turn`. The calls from before the first known prompt have no number. */
  number?: CountJson | null;
  /** The prompt with secrets redacted, or null when it is not known. */
  prompt: string | null;
  /** What the user typed while the agent was still at work. */
  interjections: string[];
  /** The message with which the agent closed the turn. It is null if the turn edited nothing or none was kept. */
  summary: string | null;
  /** The commits that hold the turn's edits, oldest first. */
  commits: {
    id: string;
    subject: string;
  }[];
  /** The permission modes are in the order of their first use. */
  permissionModes: string[];
  /** The CLAUDE.md and rule files that entered the context. */
  instructions: FileNameJson[];
  /** The files are in the order in which they were first read. */
  reads: (FileUseJson & {
    /** Whether the prompt holds the file's name, or null when the prompt is not known. */
    named: boolean | null;
  })[];
  /** The files are in the order in which they were first written. Denied and failed calls are included. */
  writes: (FileUseJson & {
    /** Whether the last write deleted the file. */
    deleted: boolean;
  })[];
  /** How many shell commands were called, or null when the source may not log them. */
  commands: CountJson | null;
  /** The start and the end are null when the source has no times. */
  start: TimeJson | null;
  end: TimeJson | null;
  /** How the turn's time was spent, waits for permission included. It is null if the ends of calls are unknown. */
  milliseconds: {
    /** The time that no call accounts for. */
    model: CountJson;
    commands: CountJson;
    /** The time of all calls but commands and subagents. */
    tools: CountJson;
    subagents: CountJson;
  } | null;
  subagents: {
    id: string | null;
    type: string | null;
    task: string | null;
    /** Whether this is the start of a subagent that an audit log only suggests. */
    probable: boolean;
    outcome: OutcomeJson;
    start: TimeJson | null;
    end: TimeJson | null;
  }[];
}

export interface FileNameJson {
  /** The path is absolute, as it was recorded. */
  path: string;
  /** The path from the project's root, in whichever checkout. It is null for a file outside the project. */
  name: string | null;
  /** Whether an audit log kept only the start of the path. */
  pathIsCut: boolean;
}

/** One agent's use of one file in a turn. */
export interface FileUseJson extends FileNameJson {
  /** How many of the calls had the outcome that `outcome` names. */
  times: CountJson;
  /** The subagent is null for the main agent, and when it is not known. */
  subagent: SubagentJson | null;
  /** The best outcome among the calls that used the file. */
  outcome: OutcomeJson;
}

/** A file and its latest write. */
export interface WrittenFileJson
  extends FileNameJson,
    Pick<EventJson, 'session' | 'inferredSession' | 'subagent' | 'tool'> {
  /** How often the file was written. */
  writes: CountJson;
  /** The time of the latest write, or null when the source has no times. */
  time: TimeJson | null;
  /** The user's prompt that led to the edit, with secrets redacted. */
  prompt: string | null;
  /** `unknown` means that the write was called for, but that no record shows that it happened. */
  outcome: 'ok' | 'unknown';
  deleted: boolean;
}

export interface ComparedSideJson {
  sessions: SessionSummaryJson[];
  /** Whether the side's reads are known. They are not if it has no sessions, or only an audit log with no reads. */
  knowsReads: boolean;
  coverage: CoverageJson;
}

export interface ReadCountJson {
  /** How many times the Read tool was called, also by subagents. */
  reads: CountJson;
  /** How many sessions made those calls. */
  sessions: CountJson;
}

/** What an answer was drawn from. */
export interface CoverageJson {
  /** The scope is `folder` outside a repository, and `machine` with --all. */
  scope: 'repository' | 'folder' | 'machine';
  sessions: CountJson;
  /** How many of the sessions are inferred from the pauses in an audit log. */
  inferred: CountJson;
  /** How many of the sessions only an audit log knows of. */
  logOnly: CountJson;
  sources: EventSourceJson[];
  /** The audit logs that git tracks, whose sessions may be a colleague's. */
  trackedLogs: string[];
  /** The folders and audit logs that evidence was looked for in. */
  searched: string[];
  /** How many sessions lie out of scope. */
  elsewhere: CountJson;
  /** How many records could not be read. */
  skipped: CountJson;
  first: TimeJson | null;
  last: TimeJson | null;
}
